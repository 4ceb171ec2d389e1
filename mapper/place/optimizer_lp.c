#include "place/bound.h"
#include "place/lp/branch.h"
#include "place/lp/round.h"
#include "place/optimizer.h"

enum {
    MOST_BRANCHINGS = 8
};

static const double TIGHTENING_SHARE_OF_TIME = 0.7;

static void take_bound(om_optimizer *state, double linear_bound)
{
    const om_problem *problem = state->problem;
    const om_relaxation *proof = state->relaxation;
    double net = linear_bound + state->merge.value_slack;
    double gross = net;
    double move_cost = problem->terms.goal == OM_GOAL_COUNT ? 0 : problem->terms.move_cost;
    if (problem->terms.is_replan && state->merge.exact) {
        gross += move_cost * om_problem_most_moves(problem);
    } else if (problem->terms.is_replan && isfinite(net)) {
        net -= om_bound_inertia(&state->merge, &proof->prices, proof->profits, move_cost);
        gross -= om_bound_inertia(&state->merge, &proof->prices, proof->profits, 0);
    }
    om_outcome *best = state->best;
    double ratio = proof->prices.ratio;
    best->gross_bound = MIN(best->gross_bound, om_bound_from_linear(problem, gross, ratio, 0));
    best->bound = fmin(MIN(best->bound, best->gross_bound),
                       om_bound_from_linear(problem, net, ratio, state->lowest));
}

void om_optimizer_relax(om_optimizer *state, bool exactly, double share_of_time)
{
    g_clear_pointer(&state->relaxation, om_relaxation_free);
    om_merge_clear(&state->merge);
    (exactly ? om_merge_equal : om_merge_relaxed)(&state->merge, state->problem);
    if (!om_pricer_fits(&state->merge.coarse))
        return;

    g_auto(om_layout) seeds = {0};
    om_merge_lift(&state->merge, om_optimizer_layout(state), &seeds);
    state->relaxation = om_relaxation_new(&state->merge.coarse, state->run, &seeds, state->ratio);
    om_deadline *deadline = &state->run->deadline;
    double whole = om_deadline_shorten(deadline, share_of_time);
    om_relaxation_solve(state->relaxation, state->problem->terms.goal == OM_GOAL_RATIO);
    deadline->at_seconds = whole;
    take_bound(state, state->relaxation->linear_bound);
}

static void adopt(om_optimizer *state, const om_layout *coarse)
{
    g_auto(om_layout) layout = {0};
    om_merge_deal(&state->merge, coarse, &layout);
    g_autoptr(om_board) board = om_optimizer_board(state, &layout);
    om_optimizer_complete(state, board);
}

/* Whether the layout is so near the LP's own solution that only a better bound could help. */
static bool has_reached_lp(const om_optimizer *state)
{
    const om_master *master = state->relaxation->master;
    om_goal goal = state->problem->terms.goal;
    double lp = goal == OM_GOAL_RATIO ? master->total.value / master->total.watts
                                      : om_master_objective(master);
    return state->merge.exact && !state->relaxation->is_tight && !state->run->glpk_failed &&
           om_run_is_near(state->run, goal, state->best->objective, lp + 1e-9);
}

bool om_optimizer_round(om_optimizer *state)
{
    if (!state->relaxation || !state->relaxation->is_solved ||
        state->best->bound < state->best->objective)
        return true;
    g_auto(om_layout) coarse = {0};
    om_round(state->relaxation, &coarse);
    adopt(state, &coarse);
    if (has_reached_lp(state))
        return false;
    if (!om_optimizer_is_done(state) && state->merge.exact) {
        om_dive(state->relaxation, &coarse);
        adopt(state, &coarse);
    }
    return true;
}

void om_optimizer_tighten(om_optimizer *state)
{
    if (!state->relaxation || om_optimizer_is_done(state))
        return;
    double whole = om_deadline_shorten(&state->run->deadline, TIGHTENING_SHARE_OF_TIME);
    om_relaxation_tighten(state->relaxation);
    state->run->deadline.at_seconds = whole;
    take_bound(state, state->relaxation->linear_bound);
}

/* False if it found nothing better. */
static bool branch_once(om_optimizer *state, int most_mixes)
{
    om_relaxation *relaxation = state->relaxation;
    om_goal goal = state->problem->terms.goal;
    double before = state->best->objective;
    if (goal == OM_GOAL_RATIO) {
        om_master_set_ratio(relaxation->master, MAX(before, 0));
        relaxation->linear_bound = INFINITY;
        om_relaxation_solve(relaxation, false);
    }
    if (!relaxation->is_tight || isinf(relaxation->linear_bound))
        return false;

    /* In the linear objective: the best layout's, and the least that a better one has. */
    double reached = goal == OM_GOAL_RATIO && before > -INFINITY ? 0 : before;
    double cutoff = MAX(state->lowest, goal == OM_GOAL_COUNT ? reached + 1 - 1e-3 : reached);
    double slack = goal == OM_GOAL_COUNT
                       ? 0.99
                       : 0.5 * state->run->gap * fabs(relaxation->master->total.value);
    g_auto(om_layout) coarse = {0};
    double bound = om_branch(relaxation, cutoff, slack, most_mixes, &coarse);
    if (coarse.groups.count > 0)
        adopt(state, &coarse);
    take_bound(state, MAX(bound, reached));
    return state->best->objective > before;
}

/* A better ratio changes the linear objective, so the proof must then be made again. */
void om_optimizer_branch(om_optimizer *state, int most_mixes)
{
    bool is_ratio = state->problem->terms.goal == OM_GOAL_RATIO;
    for (int i = 0; i < MOST_BRANCHINGS && state->relaxation && state->merge.exact; i++)
        if (om_optimizer_is_done(state) || !branch_once(state, most_mixes) || !is_ratio)
            return;
}
