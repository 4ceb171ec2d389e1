/* Pursuing the objective, once it is settled how many tasks to place. */
#include "place/admit.h"
#include "place/fair.h"
#include "place/optimize.h"
#include "place/policy.h"
#include "place/pursuit.h"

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

/* Improves `layout` for the problem's goal. Returns the bound, or NaN if no valid layout was
 * found. */
static double improve(const om_problem *problem, om_run *run, om_layout *layout)
{
    g_auto(om_outcome) best = {.objective = -INFINITY};
    om_layout_copy(&best.layout, layout);
    om_optimize(problem, run, &best);
    om_layout_copy(layout, &best.layout);
    return best.objective > -INFINITY ? best.gross_bound : NAN;
}

double om_solver_pursue(om_solver *solver, const om_problem *problem, om_pursuit how,
                        om_layout *layout)
{
    om_run *run = &solver->run;
    double bound = INFINITY;
    if (how.policy != OM_POLICY_MCS && how.with_bound) {
        g_auto(om_layout) unused = {0};
        om_layout_copy(&unused, layout);
        double whole = om_deadline_shorten(&run->deadline, OM_STAGE_SHARE_OF_TIME);
        bound = om_solver_pursue(solver, problem, (om_pursuit){OM_POLICY_MCS, true, how.is_fair},
                                 &unused);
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

/* Where admission proved nothing, a better layout can open up
 * room, and tasks come first. */
double om_solver_pursue_admitted(om_solver *solver, om_pursuit how, om_layout *placement)
{
    om_problem *problem = &solver->merge.coarse;
    g_auto(om_layout) layout = {0};
    for (int round = 0;; round++) {
        om_layout_copy(&layout, &solver->admitted);
        double bound = om_solver_pursue(solver, problem, how, &layout);
        om_merge_deal(&solver->merge, &layout, placement);
        if (solver->admitted_all_it_can || round == MOST_READMISSIONS ||
            !om_admit_greedily(problem, &solver->run, &layout))
            return bound;
        om_layout_copy(&solver->admitted, &layout);
    }
}

bool om_solver_answer(om_solver *solver, om_policy policy, bool with_bound, om_answer *answer,
                      om_error *error)
{
    om_objective objective = solver->settings.objective;
    om_pursuit how = {policy, with_bound, objective == OM_OBJECTIVE_FAIR};
    solver->run.unproven = false;
    if (objective != OM_OBJECTIVE_ENERGY)
        answer->bound = om_solver_pursue_admitted(solver, how, &answer->placement) *
                        (how.is_fair ? 1 : solver->posed.worth_unit);
    else if (!om_solver_answer_energy(solver, how, answer, error))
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
