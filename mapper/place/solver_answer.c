/* Pursuing the objective, once it is settled how many tasks to place. */
#include "base/error.h"
#include "place/admit.h"
#include "place/energy.h"
#include "place/fair.h"
#include "place/optimize.h"
#include "place/policy.h"
#include "place/solver.h"

enum {
    MOST_READMISSIONS = 4,
    MOST_DRAWS = 64,
    DRAWN_TASKS = 16384
};

void om_answer_clear(om_answer *answer)
{
    om_layout_clear(&answer->placement);
    g_free(answer->floors);
}

/* Improves `layout` for the problem's goal. Returns the bound, or NaN if no valid layout was found.
 */
static double improve(const om_problem *problem, om_run *run, om_layout *layout)
{
    g_auto(om_outcome) best = {.objective = -INFINITY};
    om_layout_copy(&best.layout, layout);
    om_optimize(problem, run, &best);
    om_layout_copy(layout, &best.layout);
    return best.objective > -INFINITY ? best.gross_bound : NAN;
}

typedef struct {
    om_policy policy;
    bool with_bound;
    bool is_fair;
} pursuit;

/* As `improve`, but knowing only what the policy knows. */
static double pursue(om_solver *solver, const om_problem *problem, pursuit how, om_layout *layout)
{
    om_run *run = &solver->run;
    double bound = INFINITY;
    if (how.policy != OM_POLICY_MCS && how.with_bound) {
        g_auto(om_layout) unused = {0};
        om_layout_copy(&unused, layout);
        double whole = om_deadline_shorten(&run->deadline, OM_STAGE_SHARE_OF_TIME);
        bound = pursue(solver, problem, (pursuit){OM_POLICY_MCS, true, how.is_fair}, &unused);
        run->deadline.at_seconds = whole;
    }

    /* Reseeded, so that a stage gives the same layout whatever ran before it. */
    run->random.state = om_scramble(~solver->settings.seed);
    g_auto(om_policy_view) view;
    om_policy_view_init(&view, problem, how.policy, solver->settings.objective);
    double least_rise = problem->terms.is_replan ? solver->settings.min_gain : 0;
    double own_bound = how.is_fair && how.policy != OM_POLICY_RANDOM
                           ? om_fair(&view.problem, run, least_rise, layout)
                           : improve(&view.problem, run, layout);
    if (how.policy == OM_POLICY_MCS || isnan(own_bound))
        return own_bound;
    om_policy_break_ties(&view, run, layout);
    return isnan(bound) ? INFINITY : bound;
}

/* Gives a layout of the posed problem. Where admission proved nothing, a better layout can open up
 * room, and tasks come first. */
static double pursue_admitted(om_solver *solver, pursuit how, om_layout *placement)
{
    om_problem *problem = &solver->merge.coarse;
    g_auto(om_layout) layout = {0};
    for (int round = 0;; round++) {
        om_layout_copy(&layout, &solver->admitted);
        double bound = pursue(solver, problem, how, &layout);
        om_merge_deal(&solver->merge, &layout, placement);
        if (solver->admitted_all_it_can || round == MOST_READMISSIONS ||
            !om_admit_greedily(problem, &solver->run, &layout))
            return bound;
        om_layout_copy(&solver->admitted, &layout);
    }
}

/* Sets the placement to the fastest one, and returns each job's sum of speeds in it. */
static double *find_fastest(om_solver *solver, om_policy policy, om_layout *placement)
{
    double whole = om_deadline_shorten(&solver->run.deadline, OM_STAGE_SHARE_OF_TIME);
    pursue_admitted(solver, (pursuit){.policy = policy}, placement);
    solver->run.deadline.at_seconds = whole;
    return om_energy_speed_sums(&solver->posed.problem, placement);
}

/* The same for a fresh start. Measuring slowdown from the current placement would let it creep. */
static double *find_fastest_afresh(om_solver *solver, om_error *error)
{
    om_plan_settings settings = solver->settings;
    settings.max_moves = -1;
    settings.min_gain = 0;
    om_solver *fresh =
        om_solver_fork(solver, &settings, (om_pose_options){.only_fixed_residents = true},
                       OM_STAGE_SHARE_OF_TIME, error);
    g_auto(om_layout) placement = {0};
    double *sums = fresh ? find_fastest(fresh, OM_POLICY_MCS, &placement) : NULL;
    om_solver_rejoin(solver, fresh);
    return sums;
}

/* From the answer's placement, finds the one that draws the least for its speed within the floors.
 */
static bool save_energy(om_solver *solver, pursuit how, om_answer *answer)
{
    g_auto(om_problem) jobs = {0};
    om_solver_job_problem(solver, &jobs);
    if (!om_energy_pose(&jobs, answer->floors, solver->settings.max_slowdown))
        return false;
    g_auto(om_merge) merge;
    g_auto(om_layout) layout = {0};
    om_merge_equal(&merge, &jobs);
    om_merge_lift(&merge, &answer->placement, &layout);
    double ratio = pursue(solver, &merge.coarse, how, &layout);
    if (isnan(ratio))
        return false;
    om_merge_deal(&merge, &layout, &answer->placement);
    answer->bound = 1 / (ratio * solver->posed.worth_unit);
    return true;
}

/* Where the floors are out of reach from the current placement, jobs keep what they can reach. */
static bool save_energy_within_reach(om_solver *solver, pursuit how, om_answer *answer)
{
    om_merge_deal(&solver->merge, &solver->admitted, &answer->placement);
    double whole = om_deadline_shorten(&solver->run.deadline, 0.8);
    bool is_saved = save_energy(solver, how, answer);
    solver->run.deadline.at_seconds = whole;
    if (is_saved)
        return true;
    g_autofree double *reachable = find_fastest(solver, how.policy, &answer->placement);
    for (int j = 0; j < solver->input->cluster.jobs.count; j++)
        answer->floors[j] = MIN(answer->floors[j], reachable[j]);
    answer->floors_were_lowered = true;
    return save_energy(solver, how, answer);
}

static bool answer_energy(om_solver *solver, pursuit how, om_answer *answer, om_error *error)
{
    bool is_replan = solver->posed.problem.terms.is_replan;
    double max_slowdown = solver->settings.max_slowdown;
    answer->floors = is_replan ? find_fastest_afresh(solver, error)
                               : find_fastest(solver, how.policy, &answer->placement);
    if (!answer->floors)
        return false;
    for (int j = 0; j < solver->input->cluster.jobs.count; j++)
        answer->floors[j] *= 1 - max_slowdown;
    bool has_cap = isfinite(solver->settings.power_cap_watts);
    return (is_replan ? save_energy_within_reach : save_energy)(solver, how, answer) ||
           om_fail(error, OM_ERROR_INPUT,
                   "found no plan that keeps within the slowdown of %g: the fastest plan %s lowers "
                   "clocks by more "
                   "than that; allow more slowdown%s",
                   max_slowdown, has_cap ? "under the power cap" : "itself",
                   has_cap ? " or more watts" : "");
}

bool om_solver_answer(om_solver *solver, om_policy policy, bool with_bound, om_answer *answer,
                      om_error *error)
{
    om_objective objective = solver->settings.objective;
    pursuit how = {policy, with_bound, objective == OM_OBJECTIVE_FAIR};
    solver->run.unproven = false;
    if (objective != OM_OBJECTIVE_ENERGY)
        answer->bound = pursue_admitted(solver, how, &answer->placement) *
                        (how.is_fair ? 1 : solver->posed.worth_unit);
    else if (!answer_energy(solver, how, answer, error))
        return false;
    om_pose_name_nodes(&solver->posed.problem, &answer->placement);
    answer->is_proven = !solver->run.unproven &&
                        (solver->admitted_all_it_can || om_admit_is_whole(&solver->merge.coarse));
    return true;
}

void om_solver_draw(om_solver *solver, void (*visit)(const om_layout *placement, void *context),
                    void *context)
{
    g_auto(om_layout) layout = {0};
    g_auto(om_layout) placement = {0};
    g_auto(om_policy_view) view;
    om_layout_copy(&layout, &solver->admitted);
    solver->run.random.state = om_scramble(~solver->settings.seed);
    om_policy_view_init(&view, &solver->merge.coarse, OM_POLICY_RANDOM, OM_OBJECTIVE_SPEED);
    view.problem.terms.move_cost = 0;
    view.problem.terms.max_moves = OM_ANY_MOVES;
    improve(&view.problem, &solver->run, &layout);

    const om_cluster *cluster = &solver->input->cluster;
    int size = MAX(cluster->task_count, om_keys_count(&cluster->node_names));
    for (int draw = 0; draw < CLAMP(DRAWN_TASKS / size, 1, MOST_DRAWS); draw++) {
        om_policy_break_ties(&view, &solver->run, &layout);
        om_merge_deal(&solver->merge, &layout, &placement);
        om_pose_name_nodes(&solver->posed.problem, &placement);
        visit(&placement, context);
    }
}
