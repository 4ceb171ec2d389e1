/* Setting a solve up, as far as deciding how many tasks to place. */
#include "place/solver.h"

#include "place/admit.h"
#include "place/capacity.h"
#include "place/check.h"
#include "place/forecast.h"
#include "place/roster_layout.h"
#include "profile/watts.h"

/* With none at all, tasks would trade like places for nothing. */
static const double LEAST_MOVE_COST = 1e-9;

const char *om_settings_watts_purpose(const om_plan_settings *settings)
{
    if (settings->objective == OM_OBJECTIVE_ENERGY)
        return "the energy objective";
    return isfinite(settings->power_cap_watts) ? "the power cap" : NULL;
}

static bool check_watts(const om_solver *solver, om_error *error)
{
    const char *purpose = om_settings_watts_purpose(&solver->settings);
    double cap = solver->settings.power_cap_watts;
    double empty_watts = om_problem_empty_watts(&solver->posed.problem);
    if (purpose && !om_watts_require(solver->rates, purpose, error))
        return false;
    return cap * (1 + OM_ROUNDING) >= empty_watts ||
           om_fail(error, OM_ERROR_INPUT,
                   "the power cap of %.10g W is below the %.10g W that the empty cluster draws%s",
                   cap, empty_watts,
                   solver->settings.power_down ? "" : " unless it is powered down");
}

/* Leaves out the tasks that would not fit even an empty cluster. False if there are none. */
static bool trim_hopeless_jobs(om_solver *solver)
{
    const om_problem *merged = &solver->merge.coarse;
    om_problem *jobs = &solver->posed.problem;
    g_autofree int *room = om_problem_placed(merged, &solver->admitted);
    g_auto(om_keys) shapes = {0};
    g_autofree int *room_of_shape = om_ints_filled(merged->tasks.count, -1);
    for (int c = 0; c < merged->tasks.count; c++) {
        const om_task_class *task = &merged->tasks.at[c];
        bool is_own = om_problem_rules(merged, c)->owner >= 0;
        if (room[c] == task->tasks || (room[c] > 0 && !is_own)) {
            room[c] = G_MAXINT;
            continue;
        }
        int shape = om_keys_add(&shapes, &task->shape, sizeof task->shape);
        if (room_of_shape[shape] < 0)
            room_of_shape[shape] = om_capacity_of(merged, c, is_own ? task->tasks : 1, false).tasks;
        room[c] = room_of_shape[shape] > 0 && !is_own ? G_MAXINT : room_of_shape[shape];
    }

    int before = jobs->levels.at[0].tasks;
    for (int j = 0; j < jobs->tasks.count; j++)
        if (solver->merge.task_class[j] >= 0)
            jobs->tasks.at[j].tasks =
                MIN(jobs->tasks.at[j].tasks, room[solver->merge.task_class[j]]);
    om_problem_count_levels(jobs, 1);
    return jobs->levels.at[0].tasks < before;
}

static void start_greedily(om_solver *solver)
{
    om_merge_clear(&solver->merge);
    om_merge_equal(&solver->merge, &solver->posed.problem);
    om_problem_current(&solver->merge.coarse, &solver->admitted);
    om_admit_greedily(&solver->merge.coarse, &solver->run, &solver->admitted);
}

static bool fail_for_pins(const om_solver *solver, om_error *error)
{
    const om_roster *current = solver->input->current;
    const om_cluster *cluster = &solver->input->cluster;
    g_autoptr(om_roster) pinned = om_roster_new(cluster);
    for (int task = 0; task < cluster->task_count; task++) {
        int node = current->node[task];
        if (current->pinned[task] && !om_cluster_is_down(cluster, node)) {
            pinned->node[task] = node;
            pinned->mhz[node] = current->mhz[node];
        }
    }
    g_auto(om_layout) layout = {0};
    g_auto(om_audit) audit;
    om_roster_layout(solver->input, pinned, &layout, NULL);
    om_check(&audit, solver->rates, &solver->settings, &layout, NULL);
    /* Pins alone always leave an all-or-none job partly placed, so any other cause is likelier. */
    om_violation cause = {om_rule_name(OM_RULE_MAX_PER_RACK), NULL, NULL,
                          "there is no room for them"};
    for (int i = audit.violations.count - 1; i >= 0; i--)
        if (i == audit.violations.count - 1 ||
            audit.violations.at[i].rule != om_rule_name(OM_RULE_ALL_OR_NONE))
            cause = audit.violations.at[i];
    return om_fail_at(error, (om_location){.path = current->path, .column = "pinned"},
                      "the pinned tasks break the rule %s%s%s%s%s: %s; unpin some", cause.rule,
                      cause.job ? " of job " : "", cause.job ? cause.job : "",
                      cause.nodes ? " on " : "", cause.nodes ? cause.nodes : "", cause.text);
}

/* The moves that the rules force have been made by now, and are allowed whatever the limit. */
static bool price_moves(om_solver *solver, om_error *error)
{
    om_problem *problem = &solver->merge.coarse;
    g_autoptr(om_board) board = om_board_new(problem, &solver->admitted);
    if (om_board_settle(board).any)
        return fail_for_pins(solver, error);
    problem->terms.move_cost = MAX(LEAST_MOVE_COST, solver->settings.min_gain * board->total.value /
                                                        fmax(om_problem_total_quota(problem), 1));
    if (solver->settings.max_moves >= 0 &&
        solver->settings.max_moves < om_problem_most_moves(problem))
        problem->terms.max_moves = MAX(solver->settings.max_moves, board->total.moves);
    solver->posed.problem.terms = problem->terms;
    return true;
}

static bool admit(om_solver *solver, om_error *error)
{
    om_problem *problem = &solver->merge.coarse;
    start_greedily(solver);
    /* Priorities split classes, so they are ignored for as long as everything fits. */
    if (!om_admit_is_whole(problem)) {
        bool has_trimmed = trim_hopeless_jobs(solver);
        if (om_pose_priorities(&solver->posed.problem) || has_trimmed)
            start_greedily(solver);
    }
    if (problem->terms.is_replan && !price_moves(solver, error))
        return false;
    double whole = om_deadline_shorten(&solver->run.deadline, OM_STAGE_SHARE_OF_TIME);
    solver->admitted_all_it_can =
        om_admit_is_whole(problem) || om_admit(problem, &solver->run, &solver->admitted);
    solver->run.deadline.at_seconds = whole;
    return true;
}

static om_solver *new_blank(const om_input *input, const om_plan_settings *settings,
                            om_deadline deadline)
{
    om_solver *solver = g_new0(om_solver, 1);
    solver->input = input;
    solver->settings = *settings;
    solver->run = (om_run){.deadline = deadline,
                           .random = {om_scramble(settings->seed)},
                           .gap = settings->gap,
                           .search_only = settings->solver == OM_SOLVER_SEARCH};
    return solver;
}

static om_solver *start(const om_input *input, const om_plan_settings *settings, bool sets_caps,
                        om_error *error)
{
    if (!om_plan_check_settings(settings, error) || !om_input_require_cluster(input, error))
        return NULL;
    if (input->current && settings->policy != OM_POLICY_MCS) {
        om_fail(error, OM_ERROR_SETTINGS,
                "only the mcs policy can re-plan from a current placement");
        return NULL;
    }
    om_forecast *forecast = om_forecast_new(input, settings, sets_caps, error);
    if (!forecast)
        return NULL;
    om_deadline deadline = {.at_seconds = om_clock_seconds() + settings->time_limit_seconds,
                            .cancelled = settings->cancelled,
                            .context = settings->context};
    g_autoptr(om_solver) solver = new_blank(input, settings, deadline);
    solver->forecast = forecast;
    solver->rates = forecast->rates;
    om_pose(&solver->posed, solver->rates, settings, (om_pose_options){0});
    return check_watts(solver, error) && admit(solver, error) ? g_steal_pointer(&solver) : NULL;
}

om_solver *om_solver_new(const om_input *input, const om_plan_settings *settings, om_error *error)
{
    return start(input, settings, false, error);
}

om_solver *om_solver_new_for_caps(const om_input *input, const om_plan_settings *settings,
                                  om_error *error)
{
    return start(input, settings, true, error);
}

om_solver *om_solver_fork(const om_solver *parent, const om_plan_settings *settings,
                          om_pose_options options, double share, om_error *error)
{
    return om_solver_fork_with(parent, parent->rates, settings, options, share, error);
}

om_solver *om_solver_fork_with(const om_solver *parent, const om_rates *rates,
                               const om_plan_settings *settings, om_pose_options options,
                               double share, om_error *error)
{
    g_autoptr(om_solver) solver = new_blank(parent->input, settings, parent->run.deadline);
    om_deadline_shorten(&solver->run.deadline, share);
    solver->rates = rates;
    om_pose(&solver->posed, solver->rates, settings, options);
    return admit(solver, error) ? g_steal_pointer(&solver) : NULL;
}

void om_solver_rejoin(om_solver *parent, om_solver *child)
{
    if (!child)
        return;
    parent->run.deadline.timed_out |= child->run.deadline.timed_out;
    parent->run.deadline.interrupted |= child->run.deadline.interrupted;
    parent->run.glpk_failed |= child->run.glpk_failed;
    om_solver_free(child);
}

void om_solver_free(om_solver *solver)
{
    if (!solver)
        return;
    om_layout_clear(&solver->admitted);
    om_merge_clear(&solver->merge);
    om_posed_clear(&solver->posed);
    om_forecast_free(solver->forecast);
    g_free(solver);
}

void om_solver_job_problem(const om_solver *solver, om_problem *jobs)
{
    om_problem_copy(jobs, &solver->posed.problem);
    jobs->levels.count = 0;
    om_vector_append(jobs->levels, solver->merge.coarse.levels);
}
