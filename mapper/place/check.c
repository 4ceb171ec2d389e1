#include "place/check.h"

#include <oppmap/limits.h>

#include "base/hostlist.h"
#include "base/words.h"

enum {
    LOOK_AHEAD = 8
};

typedef struct {
    om_audit *audit;
    const om_rates *rates;
    const om_cluster *cluster;
    const om_plan_settings *settings;
    const double *floors;
    int *busy_nodes;   /* of each range */
    om_keys rack_keys; /* a job with a limit, and a rack */
    om_ints in_rack;
    int next_node, range;
    double *low_speeds; /* of the group in hand, before locality; NULL unless floors need them */
} checker;

void om_audit_flag(om_audit *audit, om_rule rule, const om_group *group, int job,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    om_violation violation = {.rule = om_rule_name(rule),
                              .job = job < 0 ? NULL : om_names_get(&audit->cluster->job_names, job),
                              .text = g_string_chunk_insert(audit->texts, text)};
    if (group) {
        om_hostlist_writer writer = om_hostlist_writer_new();
        for (int node = group->first_node; node < group->first_node + group->nodes; node++)
            om_hostlist_writer_add(&writer, om_names_get(&audit->cluster->node_names, node));
        g_autofree char *nodes = om_hostlist_writer_finish(&writer);
        violation.nodes = g_string_chunk_insert(audit->texts, nodes);
    }
    om_vector_push(audit->violations, violation);
}

/* NULL unless the group's nodes exist, are alike, are its alone, and have its clock. */
static const om_node_kind *locate(checker *state, const om_group *group)
{
    const om_cluster *cluster = state->cluster;
    int end = group->first_node + group->nodes;
    bool is_next = group->first_node >= state->next_node && group->nodes > 0;
    state->next_node = end;
    for (; is_next && state->range < cluster->node_ranges.count; state->range++) {
        const om_node_range *range = &cluster->node_ranges.at[state->range];
        if (group->first_node >= range->first_node + range->node_count)
            continue;
        if (end <= range->first_node + range->node_count &&
            (group->setting < 0 ||
             state->rates->input->profile.settings.at[group->setting].machine ==
                 range->kind.machine))
            return &range->kind;
        break;
    }
    om_audit_flag(state->audit, OM_RULE_TASKS, NULL, -1,
                  "%d nodes from number %d are taken twice, or are not of their clock's type",
                  group->nodes, group->first_node);
    return NULL;
}

static double locality(checker *state, const om_group *group, int job)
{
    const om_rules *rules = om_cluster_rules(state->cluster, job);
    int local = 0;
    for (int i = 0; i < group->nodes && rules->prefers >= 0; i++)
        local +=
            om_keys_set_has(&state->cluster->preferences, rules->prefers, group->first_node + i);
    if (local > 0 && local < group->nodes)
        om_audit_flag(state->audit, OM_RULE_TASKS, group, job,
                      "preferred and other nodes are in one group");
    if (local == 0 && rules->remote_speed == 0)
        om_audit_flag(state->audit, OM_RULE_PREFERS, group, job,
                      "it runs only on the nodes that it prefers");
    return local > 0 ? 1 : rules->remote_speed;
}

static void count_in_rack(checker *state, int job, int rack, int tasks)
{
    if (rack < 0 || om_cluster_rules(state->cluster, job)->max_per_rack == G_MAXINT)
        return;
    int cell = om_keys_add(&state->rack_keys, (int[]){job, rack}, 2 * sizeof(int));
    if (cell == state->in_rack.count)
        om_vector_push(state->in_rack, 0);
    state->in_rack.at[cell] += tasks;
}

static void add_tasks(checker *state, const om_group *group, om_share share, double speed)
{
    const om_job *job = &state->cluster->jobs.at[share.id];
    om_job_audit *totals = &state->audit->jobs[share.id];
    om_plan_summary *summary = &state->audit->summary;
    int tasks = group->nodes * share.count;
    totals->slowest = totals->placed ? MIN(totals->slowest, speed) : speed;
    totals->placed += tasks;
    totals->speed_sum += tasks * speed;
    summary->speed += tasks * job->weight * speed;
    summary->ips += tasks * job->weight * speed * state->rates->best_rate[job->app];
    summary->slowest = MIN(summary->slowest, speed);
    summary->unplaced -= tasks;
    if (speed > 0 && speed < job->min_speed - OM_CHECK_TOLERANCE)
        om_audit_flag(state->audit, OM_RULE_MIN_SPEED, group, share.id,
                      "it runs at speed %.4g, below its min_speed of %g", speed, job->min_speed);
}

static void check_low_end(checker *state, const om_group *group, int job, double speed, double low)
{
    double floor = state->cluster->jobs.at[job].min_speed - OM_CHECK_TOLERANCE;
    if (speed >= floor && low < floor)
        om_audit_flag(
            state->audit, OM_RULE_MIN_SPEED, group, job,
            "its predicted speed of %.4g may be as low as %.4g, below its min_speed of %g", speed,
            low, state->cluster->jobs.at[job].min_speed);
}

static void weigh_predictions(checker *state, const om_group *group, om_mix mix,
                              const om_share *apps, double watts)
{
    om_plan_summary *summary = &state->audit->summary;
    for (int i = 0; i < mix.size; i++)
        if (om_rates_is_predicted(state->rates, mix.setting, apps, mix.size, i))
            summary->predicted_tasks += group->nodes * mix.shares[i].count;
    if (!isnan(watts) && om_rates_has_predicted_watts(state->rates, mix.setting, apps, mix.size))
        summary->predicted_watts_nodes += group->nodes;
    if (state->low_speeds)
        om_rates_evaluate(state->rates->slow, mix.setting, apps, mix.size, state->low_speeds, NULL);
}

/* Sets the speeds that the profiles give, before locality. False if the mix cannot run. */
static bool evaluate(checker *state, const om_group *group, om_mix mix, double *speeds,
                     double *watts)
{
    om_share apps[OM_MAX_SLOTS];
    for (int i = 0; i < mix.size; i++)
        apps[i] = (om_share){state->cluster->jobs.at[mix.shares[i].id].app, mix.shares[i].count};
    if (mix.setting < 0 ||
        !om_rates_evaluate(state->rates, mix.setting, apps, mix.size, speeds, watts))
        return false;
    for (int i = 0; i < mix.size; i++)
        if (om_rates_is_assumed(state->rates, mix.setting, apps, mix.size, i))
            state->audit->summary.assumed_tasks += group->nodes * mix.shares[i].count;
    if (state->rates->has_predictions)
        weigh_predictions(state, group, mix, apps, *watts);
    if (state->floors && om_rates_clock_loss(state->rates, mix.setting, apps, mix.size, speeds) >
                             state->settings->max_slowdown + OM_CHECK_TOLERANCE)
        om_audit_flag(state->audit, OM_RULE_CLOCK_LOSS, group, -1,
                      "a task loses too much to the lowered clock");
    return true;
}

static void flag_mix(checker *state, const om_group *group, om_mix mix)
{
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int i = 0; i < mix.size; i++)
        om_words_add_tasks(jobs, om_names_get(&state->cluster->job_names, mix.shares[i].id),
                           mix.shares[i].count);
    om_audit_flag(state->audit, OM_RULE_CANNOT_RUN, group, -1, "no profile lets %s run there",
                  jobs->str);
}

static void check_group(checker *state, const om_group *group, om_mix mix, double *watts)
{
    double *speeds = state->audit->speeds + group->first_share;
    const om_node_kind *kind = locate(state, group);
    if (!kind)
        return;
    om_check_fit(state->audit, kind, group, mix);
    bool runs = kind->state != OM_DOWN && evaluate(state, group, mix, speeds, watts);
    if (!runs && kind->state != OM_DOWN) {
        flag_mix(state, group, mix);
        *watts = NAN;
    }
    state->busy_nodes[state->range] += group->nodes;
    state->audit->summary.nodes_used += group->nodes;
    state->audit->summary.watts += group->nodes * *watts;
    for (int i = 0; i < mix.size; i++) {
        double share = runs ? locality(state, group, mix.shares[i].id) : 0;
        speeds[i] = runs ? speeds[i] * share : 0;
        if (runs && state->low_speeds)
            check_low_end(state, group, mix.shares[i].id, speeds[i], state->low_speeds[i] * share);
        add_tasks(state, group, mix.shares[i], speeds[i]);
        count_in_rack(state, mix.shares[i].id, kind->rack, group->nodes * mix.shares[i].count);
    }
}

static void add_empty_nodes(checker *state)
{
    for (int r = 0; r < state->cluster->node_ranges.count; r++) {
        const om_node_range *range = &state->cluster->node_ranges.at[r];
        int empty = range->node_count - state->busy_nodes[r];
        double watts = om_machine_empty_watts(&state->cluster->machines.at[range->kind.machine],
                                              range->kind.state, state->settings->power_down);
        if (empty > 0)
            state->audit->summary.watts += empty * watts;
        if (empty > 0 && isnan(watts))
            state->audit->unknown_empty = range->kind.machine;
    }
}

static void check_totals(checker *state)
{
    om_audit *audit = state->audit;
    const om_cluster *cluster = state->cluster;
    for (int j = 0; j < cluster->jobs.count; j++) {
        int placed = audit->jobs[j].placed;
        int tasks = cluster->jobs.at[j].tasks;
        if (placed > tasks)
            om_audit_flag(audit, OM_RULE_TASKS, NULL, j, "it has more tasks placed than it has");
        if (placed > 0 && placed < tasks && om_cluster_rules(cluster, j)->all_or_none)
            om_audit_flag(audit, OM_RULE_ALL_OR_NONE, NULL, j, "%d of its %d tasks are placed",
                          placed, tasks);
        if (state->floors && audit->jobs[j].speed_sum <
                                 state->floors[j] * (1 - OM_CHECK_TOLERANCE) - OM_CHECK_TOLERANCE)
            om_audit_flag(audit, OM_RULE_JOB_SLOWDOWN, NULL, j,
                          "it is slowed by more than is allowed");
    }
    for (int cell = 0; cell < state->in_rack.count; cell++) {
        const int *key = om_keys_get(&state->rack_keys, cell);
        int limit = om_cluster_rules(cluster, key[0])->max_per_rack;
        if (state->in_rack.at[cell] > limit)
            om_audit_flag(audit, OM_RULE_MAX_PER_RACK, NULL, key[0],
                          "%d tasks in rack '%s', and %d are allowed", state->in_rack.at[cell],
                          om_names_get(&cluster->rack_names, key[1]), limit);
    }
    if (audit->summary.watts > state->settings->power_cap_watts * (1 + OM_CHECK_TOLERANCE))
        om_audit_flag(audit, OM_RULE_POWER_CAP, NULL, -1,
                      "the cluster draws %.10g W, above the cap of %.10g W", audit->summary.watts,
                      state->settings->power_cap_watts);
}

double om_summary_value(const om_plan_summary *summary)
{
    switch (summary->objective) {
    case OM_OBJECTIVE_IPS:
        return summary->ips;
    case OM_OBJECTIVE_ENERGY:
        return summary->speed > 0 ? summary->watts / summary->speed : NAN;
    case OM_OBJECTIVE_FAIR:
        return summary->slowest;
    default:
        return summary->speed;
    }
}

double om_summary_gain(const om_plan_summary *summary, double other_value)
{
    double ratio = summary->value / other_value;
    double gain = (summary->objective == OM_OBJECTIVE_ENERGY ? 1 / ratio : ratio) - 1;
    return fabs(gain) < 1e-11 ? 0 : gain;
}

void om_check(om_audit *audit, const om_rates *rates, const om_plan_settings *settings,
              const om_layout *placement, const double *floors)
{
    const om_cluster *cluster = &rates->input->cluster;
    *audit = (om_audit){.cluster = cluster,
                        .summary = {.objective = settings->objective,
                                    .slowest = INFINITY,
                                    .bound = NAN,
                                    .gap = NAN,
                                    .gain_over_random = NAN,
                                    .tasks = cluster->task_count,
                                    .unplaced = cluster->task_count,
                                    .nodes = om_keys_count(&cluster->node_names)},
                        .jobs = g_new0(om_job_audit, cluster->jobs.count + 1),
                        .speeds = g_new0(double, placement->shares.count + 1),
                        .watts = g_new0(double, placement->groups.count + 1),
                        .unknown_empty = -1,
                        .texts = g_string_chunk_new(1024)};
    g_autofree int *busy_nodes = g_new0(int, cluster->node_ranges.count);
    g_autofree double *low_speeds = rates->slow ? g_new0(double, OM_MAX_SLOTS) : NULL;
    checker state = {.low_speeds = low_speeds,
                     .audit = audit,
                     .rates = rates,
                     .cluster = cluster,
                     .settings = settings,
                     .floors = floors,
                     .busy_nodes = busy_nodes};
    for (int g = 0; g < placement->groups.count; g++) {
        /* With many small jobs, waiting for their rows would be most of the check. */
        om_mix ahead = om_layout_mix(placement, MIN(g + LOOK_AHEAD, placement->groups.count - 1));
        for (int i = 0; i < ahead.size; i++) {
            __builtin_prefetch(&cluster->jobs.at[ahead.shares[i].id].rules);
            __builtin_prefetch(&cluster->jobs.at[ahead.shares[i].id].min_speed);
            __builtin_prefetch(&audit->jobs[ahead.shares[i].id]);
        }
        check_group(&state, &placement->groups.at[g], om_layout_mix(placement, g),
                    &audit->watts[g]);
    }
    add_empty_nodes(&state);
    check_totals(&state);
    om_keys_clear(&state.rack_keys);
    g_free(state.in_rack.at);
    if (isinf(audit->summary.slowest))
        audit->summary.slowest = NAN;
    audit->summary.value = om_summary_value(&audit->summary);
}

void om_audit_clear(om_audit *audit)
{
    g_free(audit->jobs);
    g_free(audit->speeds);
    g_free(audit->watts);
    g_free(audit->violations.at);
    g_clear_pointer(&audit->texts, g_string_chunk_free);
}
