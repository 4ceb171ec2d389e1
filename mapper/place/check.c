#include "place/check.h"

#include <oppmap/limits.h>

/* Looser than the solver's own allowance for rounding, since sums are taken in another order. */
static const double TOLERANCE = 1e-9;

typedef struct {
    om_audit *audit;
    const om_rates *rates;
    const om_cluster *cluster;
    const om_plan_settings *settings;
    const double *floors;
    int *busy_nodes; /* of each machine type */
    int next_node, range;
} checker;

#define VIOLATION(state, ...)                                                                      \
    g_ptr_array_add((state)->audit->violations, g_strdup_printf(__VA_ARGS__))

static const char *job_name(const checker *state, int job)
{
    return om_names_get(&state->cluster->job_names, job);
}

static const char *node_name(const checker *state, const om_group *group)
{
    return om_names_get(&state->cluster->node_names, group->first_node);
}

/* The group's machine type, or -1 unless its nodes exist, are its alone, and have its clock. */
static int locate(checker *state, const om_group *group)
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
            state->rates->input->profile.settings.at[group->setting].machine == range->machine)
            return range->machine;
        break;
    }
    VIOLATION(state, "%d nodes from number %d are taken twice, or are not of their clock's type",
              group->nodes, group->first_node);
    return -1;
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
    if (speed < job->min_speed - TOLERANCE)
        VIOLATION(state, "job '%s' runs at speed %.4g on %s, below its min_speed of %g",
                  job_name(state, share.id), speed, node_name(state, group), job->min_speed);
}

static void check_group(checker *state, const om_group *group, om_mix mix, double *watts)
{
    double *speeds = state->audit->speeds + group->first_share;
    int machine = locate(state, group);
    if (machine < 0)
        return;
    int slots = state->cluster->machines.at[machine].slots;
    if (om_shares_total(mix.shares, mix.size) > slots) {
        VIOLATION(state, "%s has more tasks than its %d slots", node_name(state, group), slots);
        return;
    }
    om_share apps[OM_MAX_SLOTS];
    for (int i = 0; i < mix.size; i++)
        apps[i] = (om_share){state->cluster->jobs.at[mix.shares[i].id].app, mix.shares[i].count};
    if (!om_rates_evaluate(state->rates, mix.setting, apps, mix.size, speeds, watts)) {
        VIOLATION(state, "the mix on %s cannot run", node_name(state, group));
        return;
    }

    om_plan_summary *summary = &state->audit->summary;
    state->busy_nodes[machine] += group->nodes;
    summary->nodes_used += group->nodes;
    summary->watts += group->nodes * *watts;
    for (int i = 0; i < mix.size; i++) {
        add_tasks(state, group, mix.shares[i], speeds[i]);
        if (om_rates_is_assumed(state->rates, mix.setting, apps, mix.size, i))
            summary->assumed_tasks += group->nodes * mix.shares[i].count;
    }
    if (state->floors && om_rates_clock_loss(state->rates, mix.setting, apps, mix.size, speeds) >
                             state->settings->max_slowdown + TOLERANCE)
        VIOLATION(state, "a task on %s loses too much to the lowered clock",
                  node_name(state, group));
}

static void add_empty_nodes(checker *state)
{
    for (int m = 0; m < state->cluster->machines.count; m++) {
        const om_machine *machine = &state->cluster->machines.at[m];
        int empty = machine->node_count - state->busy_nodes[m];
        double watts = om_machine_empty_watts(machine, state->settings->power_down);
        if (empty > 0)
            state->audit->summary.watts += empty * watts;
        if (empty > 0 && isnan(watts))
            state->audit->unknown_empty = m;
    }
}

static void check_totals(checker *state)
{
    for (int j = 0; j < state->cluster->jobs.count; j++) {
        const om_job_audit *job = &state->audit->jobs[j];
        if (job->placed > state->cluster->jobs.at[j].tasks)
            VIOLATION(state, "job '%s' has more tasks placed than it has", job_name(state, j));
        if (state->floors && job->speed_sum < state->floors[j] * (1 - TOLERANCE) - TOLERANCE)
            VIOLATION(state, "job '%s' is slowed by more than is allowed", job_name(state, j));
    }
    double watts = state->audit->summary.watts;
    if (watts > state->settings->power_cap_watts * (1 + TOLERANCE))
        VIOLATION(state, "the cluster draws %.10g W, above the cap of %.10g W", watts,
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

void om_check(om_audit *audit, const om_rates *rates, const om_plan_settings *settings,
              const om_layout *placement, const double *floors)
{
    const om_cluster *cluster = &rates->input->cluster;
    *audit = (om_audit){.summary = {.objective = settings->objective,
                                    .slowest = INFINITY,
                                    .tasks = cluster->task_count,
                                    .unplaced = cluster->task_count,
                                    .nodes = om_keys_count(&cluster->node_names)},
                        .jobs = g_new0(om_job_audit, cluster->jobs.count + 1),
                        .speeds = g_new0(double, placement->shares.count + 1),
                        .watts = g_new0(double, placement->groups.count + 1),
                        .unknown_empty = -1,
                        .violations = g_ptr_array_new_with_free_func(g_free)};
    g_autofree int *busy_nodes = g_new0(int, cluster->machines.count);
    checker state = {audit, rates, cluster, settings, floors, busy_nodes, 0, 0};
    for (int g = 0; g < placement->groups.count; g++)
        check_group(&state, &placement->groups.at[g], om_layout_mix(placement, g),
                    &audit->watts[g]);
    add_empty_nodes(&state);
    check_totals(&state);
    if (isinf(audit->summary.slowest))
        audit->summary.slowest = NAN;
    audit->summary.value = om_summary_value(&audit->summary);
}

void om_audit_clear(om_audit *audit)
{
    g_free(audit->jobs);
    g_free(audit->speeds);
    g_free(audit->watts);
    g_clear_pointer(&audit->violations, g_ptr_array_unref);
}
