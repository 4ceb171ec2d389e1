#include <oppmap/frontier.h>

#include "place/optimize.h"
#include "place/plan.h"
#include "profile/belief.h"
#include "profile/watts.h"

enum {
    POINTS = 12
};

static const char PURPOSE[] = "the curve";

/* A solve with one node more has to be this exact, as a share of an average node's part. */
static const double NODE_PRECISION = 0.05;

typedef struct {
    om_frontier result;
    OM_VECTOR(om_frontier_point) points;
    OM_VECTOR(om_frontier_machine) machines;
    GPtrArray *notes;
} frontier_storage;

typedef struct {
    double speed, bound;
    int placed;
} fastest;

static void optimize_in(om_solver *solver, const om_problem *problem, double share,
                        om_outcome *best)
{
    double whole = om_deadline_shorten(&solver->run.deadline, share);
    best->objective = -INFINITY;
    om_optimize(problem, &solver->run, best);
    solver->run.deadline.at_seconds = whole;
}

/* If every task counts the same wherever it runs, the best ratio is the least watts. */
static void find_least_watts(om_solver *solver, om_outcome *best)
{
    g_auto(om_problem) problem = {0};
    om_problem_copy(&problem, &solver->merge.coarse);
    g_autoptr(om_rates) flat =
        om_belief_new(solver->rates, OM_SOLO_ALL_ALIKE, OM_SLOWDOWNS_UNKNOWN);
    problem.terms.belief = flat;
    problem.terms.ignores_locality = true;
    problem.terms.goal = OM_GOAL_RATIO;
    problem.terms.least_speed = 1;
    for (int c = 0; c < problem.tasks.count; c++)
        problem.tasks.at[c].worth = 1;
    optimize_in(solver, &problem, 1.0 / POINTS, best);
}

/* Scores a layout of the merged problem by the checker. NULL if it needs watts that are unknown. */
static om_plan *check_layout(const om_solver *solver, const om_layout *layout, double cap,
                             om_error *error)
{
    om_plan_settings settings = solver->settings;
    settings.power_cap_watts = cap;
    om_layout placement = {0};
    om_merge_deal(&solver->merge, layout, &placement);
    om_pose_name_nodes(&solver->posed.problem, &placement);
    g_autoptr(om_plan) plan = om_plan_new(solver->rates, &settings, placement, NULL);
    if (plan->audit.unknown_empty >= 0) {
        om_watts_fail_empty(&solver->input->cluster, plan->audit.unknown_empty, settings.power_down,
                            PURPOSE, error);
        return NULL;
    }
    return om_plan_require_valid(plan, error) ? g_steal_pointer(&plan) : NULL;
}

/* Each point starts from the one before, so the curve never falls. */
static bool trace_curve(om_solver *solver, frontier_storage *frontier, om_error *error)
{
    g_auto(om_problem) problem = {0};
    g_auto(om_outcome) top = {0};
    g_auto(om_outcome) best = {0};
    om_problem_copy(&problem, &solver->merge.coarse);
    om_layout_copy(&top.layout, &solver->admitted);
    optimize_in(solver, &problem, 1.0 / POINTS, &top);
    om_layout_copy(&best.layout, &top.layout);
    find_least_watts(solver, &best);
    g_autoptr(om_plan) most = check_layout(solver, &top.layout, INFINITY, error);
    g_autoptr(om_plan) least = most ? check_layout(solver, &best.layout, INFINITY, error) : NULL;
    if (!least)
        return false;

    double high = most->audit.summary.watts;
    double low = least->audit.summary.watts;
    for (int i = high > low * (1 + 1e-6) ? 0 : POINTS - 1; i < POINTS; i++) {
        double cap = problem.terms.power_cap = low + (high - low) * i / (POINTS - 1);
        if (i == POINTS - 1 && (frontier->points.count == 0 || top.objective > best.objective))
            om_layout_copy(&best.layout, &top.layout);
        optimize_in(solver, &problem, 1.0 / (POINTS - i), &best);
        g_autoptr(om_plan) plan = check_layout(solver, &best.layout, cap, error);
        if (!plan)
            return false;
        const om_plan_summary *summary = &plan->audit.summary;
        double bound = MAX(MIN(best.bound, top.bound) * solver->posed.worth_unit, summary->speed);
        om_vector_push(frontier->points,
                       (om_frontier_point){cap, summary->watts, summary->speed, bound,
                                           bound > 0 ? 1 - summary->speed / bound : 0,
                                           summary->watts / summary->speed});
    }
    return true;
}

static fastest solve_with(om_solver *parent, const om_node_range *extra_like, double share)
{
    om_plan_settings settings = parent->settings;
    settings.gap =
        MIN(settings.gap, NODE_PRECISION / om_keys_count(&parent->input->cluster.node_names));
    /* With no current placement there are no pins, so this cannot fail. */
    om_solver *solver = om_solver_fork(
        parent, &settings, (om_pose_options){.extra_like = extra_like}, share, &(om_error){0});
    const om_problem *problem = &solver->merge.coarse;
    g_auto(om_outcome) best = {0};
    om_layout_copy(&best.layout, &solver->admitted);
    optimize_in(solver, problem, 1, &best);
    fastest found = {best.objective * solver->posed.worth_unit,
                     best.bound * solver->posed.worth_unit, om_problem_total_quota(problem)};
    om_solver_rejoin(parent, solver);
    return found;
}

static void value_nodes(om_solver *solver, frontier_storage *frontier)
{
    const om_cluster *cluster = &solver->input->cluster;
    int left = 0;
    for (int m = 0; m < cluster->machines.count; m++)
        left += cluster->machines.at[m].node_count > 0;
    fastest base = solve_with(solver, NULL, 1.0 / (left + 1));
    g_autofree bool *is_done = g_new0(bool, cluster->machines.count);
    for (int r = 0; r < cluster->node_ranges.count; r++) {
        const om_node_range *range = &cluster->node_ranges.at[r];
        int machine = range->kind.machine;
        if (is_done[machine])
            continue;
        is_done[machine] = true;
        fastest more = solve_with(solver, range, 1.0 / MAX(left, 1));
        left--;
        /* More tasks can slow the rest, but an empty node costs no speed. */
        double least = fmax(more.speed - base.bound, more.placed == base.placed ? 0 : -INFINITY);
        double most = MAX(more.bound - base.speed, least);
        om_vector_push(frontier->machines,
                       (om_frontier_machine){
                           om_names_get(&cluster->machine_names, machine),
                           cluster->machines.at[machine].node_count, more.placed - base.placed,
                           CLAMP(more.bound - base.bound, least, most), least, most});
    }
}

om_frontier *om_frontier_compute(const om_input *input, const om_plan_settings *settings,
                                 om_error *error)
{
    om_plan_settings own = om_plan_default_settings();
    own.power_down = settings->power_down;
    own.measured_only = settings->measured_only;
    own.gap = settings->gap;
    own.seed = settings->seed;
    own.time_limit_seconds = settings->time_limit_seconds;
    own.cancelled = settings->cancelled;
    own.context = settings->context;
    g_autoptr(om_solver) solver =
        om_input_refuse_current(input, error) ? om_solver_new_for_caps(input, &own, error) : NULL;
    if (!solver)
        return NULL;

    frontier_storage *frontier = g_new0(frontier_storage, 1);
    frontier->notes = g_ptr_array_new_with_free_func(g_free);
    om_error failure = {0};
    double whole = om_deadline_shorten(&solver->run.deadline, OM_STAGE_SHARE_OF_TIME);
    if (!om_watts_require(solver->rates, PURPOSE, &failure) ||
        !trace_curve(solver, frontier, &failure)) {
        frontier->points.count = 0;
        g_ptr_array_add(frontier->notes, g_strdup(failure.message));
    }
    solver->run.deadline.at_seconds = whole;
    value_nodes(solver, frontier);
    if (solver->rates->has_predictions)
        g_ptr_array_add(frontier->notes,
                        g_strdup("cells that nobody measured are predicted, and watts "
                                 "are the high ends of their intervals"));
    if (solver->run.deadline.timed_out || solver->run.deadline.interrupted)
        g_ptr_array_add(frontier->notes,
                        g_strdup("the search was cut short, which widens the gaps"));
    g_ptr_array_add(frontier->notes, NULL);
    frontier->result =
        (om_frontier){frontier->points.at, frontier->points.count, frontier->machines.at,
                      frontier->machines.count, (const char *const *)frontier->notes->pdata};
    return &frontier->result;
}

void om_frontier_free(om_frontier *frontier)
{
    frontier_storage *storage = (frontier_storage *)frontier;
    if (!storage)
        return;
    g_free(storage->points.at);
    g_free(storage->machines.at);
    g_ptr_array_unref(storage->notes);
    g_free(storage);
}
