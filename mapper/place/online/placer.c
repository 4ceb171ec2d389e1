/* The placer's life: its settings, its model and prices, and the passing of time. */
#include <oppmap/limits.h>

#include "place/online/reserve.h"

enum {
    MOST_IDLE_JOBS = 10000
};

static const double SECONDS_TO_FORGET_A_NODE = 86400;

om_placer_settings om_placer_default_settings(void)
{
    return (om_placer_settings){.goal = om_plan_default_settings(),
                                .lease_seconds = 15,
                                .silence_seconds = 60,
                                .delay_seconds = 5,
                                .starve_seconds = 300};
}

bool om_placer_check_settings(const om_placer_settings *settings, om_error *error)
{
    const char *fault = NULL;
    if (settings->goal.objective == OM_OBJECTIVE_FAIR)
        fault = "the fair objective needs a whole plan; online, give jobs a min_speed";
    else if (!(settings->lease_seconds > 0))
        fault = "the lease must be more than 0 seconds";
    else if (!(settings->silence_seconds > 0))
        fault = "the node timeout must be more than 0 seconds";
    else if (!(settings->delay_seconds >= 0))
        fault = "the max delay must be 0 seconds or more";
    else if (!(settings->starve_seconds > 0))
        fault = "the time after which a job starves must be more than 0 seconds";
    return fault ? om_fail(error, OM_ERROR_SETTINGS, "%s", fault)
                 : om_plan_check_settings(&settings->goal, error);
}

static om_quotes *new_quotes(const om_placer *placer)
{
    return om_quotes_new(placer->model, placer->settings.goal.power_cap_watts,
                         placer->settings.goal.power_down);
}

om_placer *om_placer_new(const om_placer_settings *settings, om_model *model)
{
    om_placer *placer = g_new0(om_placer, 1);
    placer->settings = *settings;
    placer->sites = g_hash_table_new(g_str_hash, g_str_equal);
    placer->nodes = g_hash_table_new(g_str_hash, g_str_equal);
    placer->jobs = g_hash_table_new(g_str_hash, g_str_equal);
    placer->kinds_by_key = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    placer->groups = om_groups_new();
    placer->queue = g_sequence_new(NULL);
    placer->probe = g_malloc(sizeof(om_open_group) + OM_MAX_SLOTS * sizeof(om_share));
    placer->reason = g_string_new(NULL);
    om_keys_add(&placer->geography.localities, "", 0);
    om_placer_set_model(placer, model);
    placer->quotes = new_quotes(placer);
    return placer;
}

void om_placer_free(om_placer *placer)
{
    if (!placer)
        return;
    while (placer->node_list.head)
        om_node_forget(placer, placer->node_list.head->data);
    while (placer->job_list.head)
        om_job_forget(placer, placer->job_list.head->data);
    g_hash_table_unref(placer->sites);
    g_hash_table_unref(placer->nodes);
    g_hash_table_unref(placer->jobs);
    g_hash_table_unref(placer->kinds_by_key);
    g_hash_table_unref(placer->groups);
    g_sequence_free(placer->queue);
    g_string_free(placer->reason, TRUE);
    om_quotes_free(placer->quotes);
    om_model_release(placer->model);
    om_problem_clear(&placer->problem);
    om_keys_clear(&placer->geography.localities);
    void *arrays[] = {placer->rules.at,
                      placer->nodes_of_machine,
                      placer->empty_groups.at,
                      placer->busy_groups.at,
                      placer->kinds.at,
                      placer->free_kind_ids.at,
                      placer->offers.at,
                      placer->finds.at,
                      placer->starts.at,
                      placer->seats.at,
                      placer->probe};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_free(placer);
}

static void pose_machines(om_placer *placer)
{
    const om_plan_settings *goal = &placer->settings.goal;
    om_problem *problem = &placer->problem;
    problem->terms = om_terms_new(placer->model->rates, goal->power_cap_watts, goal->power_down);
    problem->terms.rules = placer->rules.at;
    problem->terms.geography = &placer->geography;
    if (goal->objective == OM_OBJECTIVE_ENERGY) {
        problem->terms.goal = OM_GOAL_RATIO;
        problem->terms.max_clock_loss = goal->max_slowdown;
    }
    int count = placer->model->input->cluster.machines.count;
    problem->nodes.count = 0;
    for (int m = 0; m < count; m++)
        om_vector_push(problem->nodes, (om_node_class){.machine = m, .rack = -1});

    g_free(placer->nodes_of_machine);
    placer->nodes_of_machine = g_new0(int, count + 1);
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, placer->sites);
    for (om_site *site; g_hash_table_iter_next(&sites, NULL, (void **)&site);) {
        om_site_repose(placer, site);
        placer->nodes_of_machine[site->machine] += site->nodes;
    }
}

void om_placer_set_model(om_placer *placer, om_model *model)
{
    g_autoptr(om_model) old = placer->model;
    placer->model = om_model_hold(model);
    placer->wants_quotes = true;
    pose_machines(placer);
    bool has_other_apps = om_kinds_repose(placer);
    /* Most models differ from the last in rates alone, which leaves the groups as they are. */
    if (old && (has_other_apps || om_placer_has_cap(placer) ||
                !om_cluster_has_machines(&model->input->cluster, &old->input->cluster)))
        for (GList *link = placer->node_list.head; link; link = link->next)
            om_node_refresh(placer, link->data);
}

om_model *om_placer_model(const om_placer *placer)
{
    return placer->model;
}

static void request_nodes(const om_placer *placer, om_quotes *quotes)
{
    g_autofree int *up = g_new0(int, placer->problem.nodes.count + 1);
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, placer->sites);
    for (om_site *site; g_hash_table_iter_next(&sites, NULL, (void **)&site);)
        up[site->machine] += site->nodes_up;
    for (int m = 0; m < placer->problem.nodes.count; m++)
        if (up[m] > 0)
            om_quotes_add_nodes(quotes, m, up[m]);
    om_quotes_reserve_watts(quotes, placer->draining_watts);
}

bool om_placer_wants_quotes(const om_placer *placer)
{
    return placer->wants_quotes;
}

om_quotes *om_placer_request_quotes(om_placer *placer)
{
    if (!placer->wants_quotes)
        return NULL;
    placer->wants_quotes = false;
    om_quotes *quotes = new_quotes(placer);
    request_nodes(placer, quotes);
    for (int id = 0; id < placer->kinds.count; id++) {
        const om_kind *kind = placer->kinds.at[id];
        if (kind && kind->is_measured && kind->tasks > 0)
            om_quotes_add_demand(quotes,
                                 (om_demand){.terms = om_kind_terms(placer, kind),
                                             .app = placer->problem.tasks.at[2 * id].shape.app,
                                             .priority = kind->priority,
                                             .weight = om_kind_weight(kind) * kind->active_jobs,
                                             .tasks = kind->tasks});
    }
    return quotes;
}

void om_placer_take_quotes(om_placer *placer, om_quotes *quotes)
{
    om_quotes_free(placer->quotes);
    placer->quotes = quotes;
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, placer->sites);
    for (om_site *site; g_hash_table_iter_next(&sites, NULL, (void **)&site);)
        om_site_repose(placer, site);
    om_kinds_requote(placer);
}

static void end_leases(om_placer *placer)
{
    for (om_tenant *tenant;
         (tenant = g_queue_peek_head(&placer->leases)) && tenant->lease_until <= placer->now;)
        om_tenant_lapse(placer, tenant);
    for (om_live_job *job;
         (job = g_queue_peek_head(&placer->expecting)) && job->unseen_until <= placer->now;)
        om_job_set_unseen(placer, job, 0);
}

void om_placer_advance(om_placer *placer, double now_seconds)
{
    placer->now = now_seconds;
    end_leases(placer);
    om_reserve_end_lapsed(placer);
    for (om_live_node *node; (node = g_queue_peek_head(&placer->heard)) &&
                             node->heard_at + placer->settings.silence_seconds <= now_seconds;)
        om_node_silence(placer, node);
    for (om_live_node *node;
         (node = g_queue_peek_head(&placer->silent)) &&
         node->heard_at + placer->settings.silence_seconds + SECONDS_TO_FORGET_A_NODE <=
             now_seconds;)
        om_node_forget(placer, node);
    for (om_live_job *job; (job = g_queue_peek_head(&placer->idle_jobs)) &&
                           (!job->kind || placer->idle_jobs.length > MOST_IDLE_JOBS);)
        om_job_forget(placer, job);
}
