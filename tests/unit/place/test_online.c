/* The placer on a simulated clock. After any history, what it derives must be what a count
 * gives. */
#include "support.h"

#include "base/random.h"
#include "place/online/upkeep.h"

enum {
    SEEDS = 60,
    STEPS = 1500,
    NODES = 12,
    JOBS = 8
};

static om_source text_source(const char *text)
{
    return (om_source){"test", text, strlen(text), NULL};
}

static om_model *new_model(int slots, bool has_b)
{
    g_autofree char *machines =
        g_strdup_printf("machine,slots,idle_watts,memory_gb\nm0,%d,50,8\nm1,2,40,8\n", slots);
    g_autofree char *profiles =
        g_strconcat("app,machine,mhz,corunners,rate,watts\na,m0,2000,,10,70\na,m0,1000,,6,58\n"
                    "a,m1,900,,5,50\na,m0,2000,a,8,\n",
                    has_b ? "b,m0,2000,,3,80\nb,m1,900,,3,60\nb,m1,900,a,0,\n" : "", NULL);
    om_error error;
    om_input *input = om_input_from(
        &(om_sources){text_source(machines), text_source(profiles), .stored = NULL}, &error);
    assert_non_null(input);
    return om_model_new(input, &error);
}

static void count_job(const om_placer *placer, const om_live_job *job, om_placer_totals *counted)
{
    int placed = 0;
    int promised = 0;
    for (GList *link = job->tenants.head; link; link = link->next) {
        const om_tenant *tenant = link->data;
        placed += om_stay_tasks(tenant->stay);
        promised += tenant->stay.promised;
        int in_rack = 0;
        for (GList *other = job->tenants.head; other; other = other->next)
            if (((om_tenant *)other->data)->node->rack == tenant->node->rack)
                in_rack += om_stay_tasks(((om_tenant *)other->data)->stay);
        if (job->in_rack && tenant->node->rack)
            assert_int_equal(om_job_tasks_in_rack(job, tenant->node->rack), in_rack);
        assert_true(tenant->stay.promised + tenant->stay.booked == 0 ||
                    tenant->lease_until > placer->now);
    }
    assert_int_equal(job->placed, placed);
    assert_int_equal(job->promised, promised);
    assert_int_equal(job->waiting, job->kind ? MAX(0, job->tasks - placed - job->unseen) : 0);
    assert_int_equal(job->waiting > 0, job->line == &placer->waiters);
    assert_int_equal(job->waiting > 0, job->place != NULL);
    assert_true(job->waiting > 0 || job->reserved.length == 0);
    counted->placed_tasks += placed;
    counted->waiting_tasks += job->waiting;
}

static void audit(om_placer *placer)
{
    om_placer_totals counted = {0};
    for (GList *link = placer->job_list.head; link; link = link->next)
        count_job(placer, link->data, &counted);
    int open_nodes = 0;
    for (GList *link = placer->node_list.head; link; link = link->next) {
        om_live_node *node = link->data;
        om_live_node before = *node;
        om_node_refresh(placer, node);
        assert_ptr_equal(node->group, before.group);
        assert_int_equal(node->free_slots, before.free_slots);
        assert_true(node->watts == before.watts || (isnan(node->watts) && isnan(before.watts)));
        counted.free_slots += node->free_slots;
        counted.watts += isnan(node->watts) ? 0 : node->watts;
        open_nodes += node->group != NULL;
    }
    for (int g = 0; g < placer->empty_groups.count; g++)
        open_nodes -= (int)placer->empty_groups.at[g]->nodes.length;
    for (int g = 0; g < placer->busy_groups.count; g++)
        open_nodes -= (int)placer->busy_groups.at[g]->nodes.length;
    assert_int_equal(open_nodes, 0);
    assert_near(placer->totals.placed_tasks, counted.placed_tasks, 0);
    assert_near(placer->totals.waiting_tasks, counted.waiting_tasks, 0);
    assert_near(placer->totals.free_slots, counted.free_slots, 0);
    assert_near(placer->totals.watts + 1, counted.watts + 1, 1e-6);
}

/* One of the texts, or mostly the first. */
static const char *maybe(om_random *random, const char *usual, const char *other)
{
    return om_random_below(random, 5) > 0 ? usual : other;
}

static void report_node(om_placer *placer, om_random *random, const char *node)
{
    g_autofree char *table = g_strdup_printf(
        "node,machine,state,labels,rack\n%s,m%d,%s,%s,%s\n", node, om_random_below(random, 2),
        maybe(random, "up", maybe(random, "drain", "down")), maybe(random, "ssd", ""),
        maybe(random, "r1", maybe(random, "r2", "")));
    assert_true(om_placer_report_nodes(placer, text_source(table), true, &(om_error){0}));
}

static void report_job(om_placer *placer, om_random *random, const char *job)
{
    g_autofree char *table = g_strdup_printf(
        "job,app,tasks,priority,slots,requires,max_per_rack,avoid,exclusive,all_or_none,prefers\n"
        "%s,%s,%d,%s,%s,%s,%s,%s,%s,%s,%s\n",
        job, maybe(random, "a", "b"), om_random_below(random, 9), maybe(random, "0", "1"),
        maybe(random, "1", "2"), maybe(random, "", "!ssd"), maybe(random, "", "2"),
        maybe(random, "", "j1"), maybe(random, "", "yes"), maybe(random, "", "yes"),
        maybe(random, "", maybe(random, "n[1-3]", "n4")));
    assert_true(om_placer_report_jobs(placer, text_source(table), &(om_error){0}));
    if (om_random_below(random, 8) == 0)
        om_placer_expect_running(placer, job, 2);
}

/* Mostly says what the placer believes, so that nodes fill up. */
static void beat(om_placer *placer, om_random *random, const char *name, const char *stranger)
{
    const om_live_node *node = g_hash_table_lookup(placer->nodes, name);
    om_tasks running[JOBS + 1] = {{stranger, name, 1}};
    int count = om_random_below(random, 20) == 0;
    for (int i = 0; i < node->tenants.count; i++) {
        om_stay stay = node->tenants.at[i]->stay;
        if (stay.running + stay.promised > 0 && om_random_below(random, 4) > 0)
            running[count++] =
                (om_tasks){node->tenants.at[i]->job->name, name, stay.running + stay.promised};
    }
    int free_slots = om_random_below(random, 6) == 0 ? om_random_below(random, 3) : -1;
    om_assignment answer =
        om_placer_assign(placer, &(om_heartbeat){name, running, count, free_slots});
    for (int i = 0; i < answer.start_count; i++)
        assert_true(answer.starts[i].tasks > 0);
}

static void change_the_world(om_placer *placer, om_random *random, const char *node,
                             const char *job)
{
    int change = om_random_below(random, 4);
    if (change == 0)
        om_placer_remove_node(placer, node);
    if (change == 1)
        om_placer_remove_job(placer, job);
    if (change == 2) {
        g_autoptr(om_model) model =
            new_model(3 + om_random_below(random, 2), om_random_below(random, 4));
        om_placer_set_model(placer, model);
    }
    om_quotes *quotes = change == 3 ? om_placer_request_quotes(placer) : NULL;
    if (quotes) {
        om_quotes_solve(quotes, (om_deadline){.at_seconds = INFINITY});
        om_placer_take_quotes(placer, quotes);
    }
}

static void take_a_step(om_placer *placer, om_random *random)
{
    g_autofree char *node = g_strdup_printf("n%d", om_random_below(random, NODES));
    g_autofree char *job = g_strdup_printf("j%d", om_random_below(random, JOBS));
    int step = om_random_below(random, 20);
    if (step == 0 || !om_placer_knows_node(placer, node))
        report_node(placer, random, node);
    else if (step < 3)
        report_job(placer, random, job);
    else if (step == 3)
        change_the_world(placer, random, node, job);
    else if (step < 7)
        om_placer_report_tasks(placer, om_random_below(random, 4), (om_tasks){job, node, 1});
    else if (step < 10 && om_placer_knows_job(placer, job))
        om_placer_place(placer, &(om_seat_request){job, 3, .is_dry_run = step == 9});
    else
        beat(placer, random, node, job);
}

static void test_totals_queues_and_groups_follow_any_history(void **state)
{
    (void)state;
    double handed_out = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        om_random random = {seed};
        om_placer_settings settings = om_placer_default_settings();
        settings.goal.power_cap_watts = seed % 3 ? INFINITY : 750;
        settings.goal.objective = seed % 4 ? OM_OBJECTIVE_SPEED : OM_OBJECTIVE_ENERGY;
        settings.starve_seconds = 20;
        g_autoptr(om_model) model = new_model(4, true);
        g_autoptr(om_placer) placer = om_placer_new(&settings, model);
        for (int step = 0; step < STEPS; step++) {
            om_placer_advance(placer, placer->now + 2 * om_random_unit(&random));
            take_a_step(placer, &random);
            audit(placer);
        }
        handed_out += om_placer_get_totals(placer).handed_out;
    }
    assert_true(handed_out > 100 * SEEDS);
}

static int starts_at(om_placer *placer, double seconds, om_tasks running)
{
    om_placer_advance(placer, seconds);
    om_assignment answer = om_placer_assign(placer, &(om_heartbeat){"n", &running, 1, -1});
    if (answer.start_count > 0)
        om_placer_report_tasks(placer, OM_TASKS_DECLINED, (om_tasks){answer.starts->job, "n", 1});
    return answer.start_count;
}

static void test_a_node_that_never_drains_is_reserved_only_half_the_time(void **state)
{
    (void)state;
    om_placer_settings settings = om_placer_default_settings();
    settings.silence_seconds = INFINITY;
    g_autoptr(om_model) model = new_model(4, true);
    g_autoptr(om_placer) placer = om_placer_new(&settings, model);
    om_error error;
    om_placer_report_nodes(placer, text_source("node,machine\nn,m1\n"), true, &error);
    om_placer_report_jobs(
        placer, text_source("job,app,tasks,slots,priority\nsmall,a,9,1,0\nlarge,a,1,2,1\n"),
        &error);
    om_tasks endless = {"small", "n", 1};
    assert_int_equal(starts_at(placer, 1, endless), 1);
    assert_int_equal(starts_at(placer, 10, endless), 0);
    assert_int_equal(starts_at(placer, 309, endless), 0);
    assert_int_equal(starts_at(placer, 311, endless), 1);
    assert_int_equal(starts_at(placer, 609, endless), 1);
    assert_int_equal(starts_at(placer, 611, endless), 0);
    assert_int_equal(starts_at(placer, 1200, endless), 0);
    assert_int_equal(starts_at(placer, 1212, endless), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_totals_queues_and_groups_follow_any_history),
        cmocka_unit_test(test_a_node_that_never_drains_is_reserved_only_half_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
