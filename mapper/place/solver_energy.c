/* The energy objective: find what each job gets in the fastest plan, then save watts within
 * that. */
#include "base/error.h"
#include "place/board.h"
#include "place/energy.h"
#include "place/pursuit.h"

/* A placement whose total speed is no further than this below the floors' is taken to be keeping
 * them. */
static const double DRIFT = 0.02;

/* Noise in the profiles carries mixes across the slowdown limits, and opens up savings that are
 * gone with the next measurement. Moves must beat these: in all, or as a share of a task for
 * each. */
static const double NOISE_IN_ALL = 0.01;
static const double NOISE_PER_MOVE = 0.2;

/* The floors that follow from taking a placement as the reference. The caller frees them. */
static double *floors_under(const om_solver *solver, const om_layout *placement)
{
    double *sums = om_energy_speed_sums(&solver->posed.problem, placement);
    for (int j = 0; j < solver->input->cluster.jobs.count; j++)
        sums[j] *= 1 - solver->settings.max_slowdown;
    return sums;
}

/* Sets the placement to the fastest one, and returns the floors that follow from it. */
static double *floors_from_fastest(om_solver *solver, om_policy policy, om_layout *placement)
{
    double whole = om_deadline_shorten(&solver->run.deadline, OM_STAGE_SHARE_OF_TIME);
    om_solver_pursue_admitted(solver, (om_pursuit){.policy = policy}, placement);
    solver->run.deadline.at_seconds = whole;
    return floors_under(solver, placement);
}

/* The same for a fresh start. Measuring slowdown from the current placement would let it creep. */
static double *floors_from_fresh_start(om_solver *solver, om_error *error)
{
    om_plan_settings settings = solver->settings;
    settings.max_moves = -1;
    settings.min_gain = 0;
    om_solver *fresh =
        om_solver_fork(solver, &settings, (om_pose_options){.only_fixed_residents = true},
                       OM_STAGE_SHARE_OF_TIME, error);
    g_auto(om_layout) placement = {0};
    double *floors = fresh ? floors_from_fastest(fresh, OM_POLICY_MCS, &placement) : NULL;
    om_solver_rejoin(solver, fresh);
    return floors;
}

static double speed_per_watt(const om_problem *problem, const om_layout *layout)
{
    g_autoptr(om_board) board = om_board_new(problem, layout);
    return om_board_objective(board);
}

/* Goes back to where tasks are now, at the best clocks, unless moving them saves enough. */
static void stay_unless_it_pays(om_solver *solver, om_problem *problem, om_pursuit how,
                                om_layout *staying, om_layout *layout)
{
    double moves = om_problem_moves(problem, staying);
    double further = om_problem_moves(problem, layout) - moves;
    if (further <= 0)
        return;
    double noise =
        MIN(NOISE_IN_ALL, NOISE_PER_MOVE * further / fmax(om_problem_total_quota(problem), 1));
    problem->terms.max_moves = moves;
    if (!isnan(om_solver_pursue(solver, problem, how, staying)) &&
        speed_per_watt(problem, layout) < (1 + noise) * speed_per_watt(problem, staying))
        om_layout_copy(layout, staying);
}

/* From the answer's placement, finds the one that draws the least for its speed within the
 * floors. */
static bool save_energy(om_solver *solver, om_pursuit how, om_answer *answer)
{
    g_auto(om_problem) jobs = {0};
    om_solver_job_problem(solver, &jobs);
    if (!om_energy_pose(&jobs, answer->floors, solver->settings.max_slowdown))
        return false;
    g_auto(om_merge) merge;
    g_auto(om_layout) layout = {0};
    om_merge_equal(&merge, &jobs);
    g_auto(om_layout) start = {0};
    om_merge_lift(&merge, &answer->placement, &start);
    om_layout_copy(&layout, &start);
    bool may_stay = jobs.terms.is_replan && solver->settings.min_gain > 0 && solver->run.gap > 0;
    double whole = om_deadline_shorten(&solver->run.deadline, may_stay ? 0.8 : 1);
    double ratio = om_solver_pursue(solver, &merge.coarse, how, &layout);
    solver->run.deadline.at_seconds = whole;
    if (isnan(ratio))
        return false;
    if (may_stay)
        stay_unless_it_pays(solver, &merge.coarse, how, &start, &layout);
    om_merge_deal(&merge, &layout, &answer->placement);
    answer->bound = 1 / (ratio * solver->posed.worth_unit);
    return true;
}

/* Many plans are about equally fast, and they share speed among jobs differently. So a running plan
 * would miss the floors of the next one to be found, and is held to them only if it is slow as a
 * whole. Otherwise, or if they are out of reach, a job under its floor just may not get slower. */
static bool save_energy_from_current(om_solver *solver, om_pursuit how, om_answer *answer)
{
    const om_problem *jobs = &solver->posed.problem;
    om_merge_deal(&solver->merge, &solver->admitted, &answer->placement);
    g_autofree double *now = om_energy_speed_sums(jobs, &answer->placement);
    double lead = 0;
    for (int j = 0; j < jobs->tasks.count; j++)
        lead += jobs->tasks.at[j].worth * (now[j] - (1 - DRIFT) * answer->floors[j]);
    if (lead < 0 || solver->settings.min_gain == 0) {
        double whole = om_deadline_shorten(&solver->run.deadline, 0.8);
        bool is_saved = save_energy(solver, how, answer);
        solver->run.deadline.at_seconds = whole;
        if (is_saved)
            return true;
    }
    for (int j = 0; j < jobs->tasks.count; j++) {
        answer->slow_jobs += now[j] < answer->floors[j] * (1 - DRIFT);
        answer->floors[j] = MIN(answer->floors[j], now[j]);
    }
    return save_energy(solver, how, answer);
}

/* The fastest plan may itself lower clocks by more than is allowed, and its speeds be out of
 * reach. */
static bool save_energy_within_clock_rule(om_solver *solver, om_pursuit how, om_answer *answer)
{
    g_auto(om_problem) problem = {0};
    g_auto(om_layout) layout = {0};
    om_problem_copy(&problem, &solver->merge.coarse);
    problem.terms.max_clock_loss = solver->settings.max_slowdown;
    om_layout_copy(&layout, &solver->admitted);
    double whole = om_deadline_shorten(&solver->run.deadline, OM_STAGE_SHARE_OF_TIME);
    bool exists =
        !isnan(om_solver_pursue(solver, &problem, (om_pursuit){.policy = how.policy}, &layout));
    solver->run.deadline.at_seconds = whole;
    if (!exists)
        return false;
    om_merge_deal(&solver->merge, &layout, &answer->placement);
    g_free(answer->floors);
    answer->floors = floors_under(solver, &answer->placement);
    answer->has_other_reference = true;
    return save_energy(solver, how, answer);
}

bool om_solver_answer_energy(om_solver *solver, om_pursuit how, om_answer *answer, om_error *error)
{
    bool is_replan = solver->posed.problem.terms.is_replan;
    answer->floors = is_replan ? floors_from_fresh_start(solver, error)
                               : floors_from_fastest(solver, how.policy, &answer->placement);
    if (!answer->floors)
        return false;
    if ((is_replan ? save_energy_from_current : save_energy)(solver, how, answer) ||
        save_energy_within_clock_rule(solver, how, answer))
        return true;
    return om_fail(error, OM_ERROR_INPUT,
                   "found no plan that places as many tasks with none losing more than %g to a "
                   "lowered clock; allow more slowdown%s%s",
                   solver->settings.max_slowdown,
                   isfinite(solver->settings.power_cap_watts) ? ", or more watts" : "",
                   solver->run.deadline.timed_out ? ", or more time" : "");
}
