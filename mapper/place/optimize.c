#include "place/optimize.h"

#include <oppmap/limits.h>

#include "place/bound.h"
#include "place/fill.h"
#include "place/lp/branch.h"
#include "place/lp/round.h"
#include "place/mend.h"
#include "place/merge.h"
#include "place/search.h"

enum {
    QUICK_CANDIDATES = 8,
    CAREFUL_CANDIDATES = 128,
    POLISH_TRIES_PER_STACK = 24,
    FIRST_ANNEAL_TRIES = 20000,
    MOST_ANNEAL_TRIES = 1 << 26,
    FIRST_MEND_STEPS = 256,
    TRIES_PER_MEND_STEP = 128,
    MOST_BRANCHINGS = 8,
    FEW_MIXES = 200,
    MANY_MIXES = 4000,
    FEW_NODES = 500,
};

static const double LP_SHARE_OF_TIME = 0.7;
static const double HEAT = 0.01;
static const double PENALTY_OVER_PRICE = 2;

typedef struct {
    const om_problem *problem;
    om_run *run;
    om_outcome *best;
    double to_beat;  /* best->objective as it was given */
    om_layout start; /* the latest layout, for want of a valid one */
    double ratio;    /* the best value per watt seen, valid or not */
    om_merge merge;
    om_relaxation *relaxation;
} optimizer;

static bool is_done(optimizer *state)
{
    const om_outcome *best = state->best;
    return om_run_is_near(state->run, state->problem->terms.goal, best->objective, best->bound) ||
           best->bound < 0 || om_deadline_passed(&state->run->deadline);
}

static const om_layout *best_layout(const optimizer *state)
{
    return state->best->objective > state->to_beat ? &state->best->layout : &state->start;
}

/* A penalty below a rule's price would pay the search to break it, and undo the LP's work. */
static void follow_prices(om_board *board, const om_prices *prices, const om_merge *merge)
{
    if (prices->cap > 0)
        board->weights.watt_over_cap = PENALTY_OVER_PRICE * prices->cap;
    for (int c = 0; c < board->problem->tasks.count && board->floor_weight; c++)
        board->floor_weight[c] =
            PENALTY_OVER_PRICE * MAX(prices->speed[merge->task_class[c]], board->floor_weight[c]);
}

static om_board *new_board(optimizer *state, const om_layout *layout)
{
    om_board *board = om_board_new(state->problem, layout);
    if (state->problem->terms.goal == OM_GOAL_RATIO)
        state->ratio =
            state->best->objective > 0 ? state->best->objective : om_board_objective(board);
    board->weights = om_search_weights(board, state->ratio);
    if (state->relaxation)
        follow_prices(board, &state->relaxation->prices, &state->merge);
    return board;
}

static bool lacks_tasks(const om_board *board)
{
    for (int level = 0; level < board->problem->levels.count; level++)
        if (board->missing[level] > 0 && board->problem->levels.at[level].role != OM_SPARE)
            return true;
    return false;
}

void om_optimize_greedily(const om_problem *problem, om_run *run, om_layout *layout)
{
    om_fill_settings settings = {QUICK_CANDIDATES, .within_cap = true};
    g_autoptr(om_board) board = om_board_new(problem, layout);
    board->weights = (om_weights){.value = 1};
    om_fill(board, run, settings);
    if (lacks_tasks(board) && isfinite(problem->terms.power_cap)) {
        /* The first tasks may have spent the watts that the rest needed. */
        om_board_free(board);
        board = om_board_new(problem, layout);
        board->weights = (om_weights){.watt = 1};
        om_fill(board, run, settings);
    }
    om_board_export(board, layout);
}

/* Completes a layout of the merged problem, and polishes it. */
static void adopt(optimizer *state, const om_layout *coarse)
{
    g_auto(om_layout) layout = {0};
    om_merge_deal(&state->merge, coarse, &layout);
    g_autoptr(om_board) board = new_board(state, &layout);
    bool is_count = state->problem->terms.goal == OM_GOAL_COUNT;
    om_outcome_offer(state->best, board);
    om_fill(board, state->run,
            (om_fill_settings){CAREFUL_CANDIDATES,
                               .within_cap =
                                   is_count && board->watts <= state->problem->terms.power_cap});
    om_outcome_offer(state->best, board);
    if (lacks_tasks(board) && !is_done(state))
        om_mend(board, state->run, state->best, FIRST_MEND_STEPS);
    gint64 tries = (gint64)POLISH_TRIES_PER_STACK * board->stacks.count;
    om_search(board, state->run, state->best, board->speed_sum ? 4 * tries : tries, 0);
}

static void take_bound(optimizer *state, double linear_bound)
{
    const om_relaxation *relaxation = state->relaxation;
    double bound = om_bound_from_linear(state->problem, linear_bound + state->merge.value_slack,
                                        relaxation->prices.ratio);
    state->best->bound = MIN(state->best->bound, bound);
}

/* Whether the layout is so near the LP's own solution that only a better bound could help. */
static bool has_reached_lp(const optimizer *state)
{
    const om_master *master = state->relaxation->master;
    om_goal goal = state->problem->terms.goal;
    double lp = goal == OM_GOAL_RATIO ? master->value / master->watts : om_master_objective(master);
    return state->merge.exact &&
           om_run_is_near(state->run, goal, state->best->objective, lp + 1e-9);
}

/* Returns whether searching could still pay. */
static bool relax_and_round(optimizer *state)
{
    om_deadline *deadline = &state->run->deadline;
    g_auto(om_layout) coarse = {0};
    om_merge_lift(&state->merge, best_layout(state), &coarse);
    state->relaxation = om_relaxation_new(&state->merge.coarse, state->run, &coarse, state->ratio);

    double whole = om_deadline_shorten(deadline, LP_SHARE_OF_TIME);
    om_relaxation_solve(state->relaxation, state->problem->terms.goal == OM_GOAL_RATIO);
    deadline->at_seconds = whole;
    take_bound(state, state->relaxation->linear_bound);
    if (!state->relaxation->is_solved || state->best->bound < state->best->objective)
        return true;

    om_round(state->relaxation, &coarse);
    adopt(state, &coarse);
    if (has_reached_lp(state))
        return false;
    if (!is_done(state) && state->merge.exact) {
        om_dive(state->relaxation, &coarse);
        adopt(state, &coarse);
    }
    return true;
}

/* The least linear objective that a better layout has. */
static double find_cutoff(const optimizer *state)
{
    double objective = state->best->objective;
    if (state->problem->terms.goal == OM_GOAL_RATIO)
        return 0;
    return MAX(0, state->problem->terms.goal == OM_GOAL_COUNT ? objective + 1 - 1e-3 : objective);
}

/* False if it found nothing better. */
static bool branch_once(optimizer *state, int most_mixes)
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

    g_auto(om_layout) coarse = {0};
    double cutoff = find_cutoff(state);
    double slack = goal == OM_GOAL_COUNT ? 0.99 : 0.5 * state->run->gap * relaxation->master->value;
    double bound = om_branch(relaxation, cutoff, slack, most_mixes, &coarse);
    if (coarse.groups.count > 0)
        adopt(state, &coarse);
    take_bound(state, MAX(bound, goal == OM_GOAL_RATIO ? 0 : before));
    return state->best->objective > before;
}

/* A better ratio changes the linear objective, so the proof must then be made again. */
static void branch(optimizer *state, int most_mixes)
{
    bool is_ratio = state->problem->terms.goal == OM_GOAL_RATIO;
    for (int i = 0; i < MOST_BRANCHINGS && state->relaxation && state->merge.exact; i++)
        if (is_done(state) || !branch_once(state, most_mixes) || !is_ratio)
            return;
}

/* False if it gained too little to go on. */
static bool anneal(optimizer *state, gint64 tries, double heat)
{
    double before = state->best->objective;
    g_autoptr(om_board) board = new_board(state, best_layout(state));
    if (lacks_tasks(board))
        om_mend(board, state->run, state->best, (int)(tries / TRIES_PER_MEND_STEP));
    if (!is_done(state))
        om_search(board, state->run, state->best, tries, heat);
    om_board_export(board, &state->start);
    double after = state->best->objective;
    double worthwhile =
        MAX(0.1 * state->run->gap * after, 0.01 * MIN(state->best->bound - after, after));
    return after > before && after - before > worthwhile;
}

static void search_until_stalled(optimizer *state)
{
    gint64 tries =
        FIRST_ANNEAL_TRIES + (gint64)POLISH_TRIES_PER_STACK * 8 * best_layout(state)->shares.count;
    for (int stalls = 0; stalls < 2 && !is_done(state);) {
        stalls = anneal(state, tries, stalls == 0 ? HEAT : 4 * HEAT) ? 0 : stalls + 1;
        tries = MIN(2 * tries, MOST_ANNEAL_TRIES);
    }
}

static void use_lp(optimizer *state)
{
    om_merge_for_lp(&state->merge, state->problem);
    bool can_gain = !om_pricer_fits(&state->merge.coarse) || relax_and_round(state);
    if (state->relaxation && !is_done(state)) {
        om_relaxation_tighten(state->relaxation);
        take_bound(state, state->relaxation->linear_bound);
    }
    if (!can_gain)
        return;
    branch(state, FEW_MIXES);
    search_until_stalled(state);
    /* With many nodes the gap is down to many small roundings, which branching cannot close. */
    if (state->problem->terms.goal == OM_GOAL_COUNT || state->best->objective == -INFINITY ||
        om_problem_node_count(state->problem) <= FEW_NODES)
        branch(state, MANY_MIXES);
}

/* The mapping paper's method: start at random, and keep the swaps that help. */
static void use_search_alone(optimizer *state)
{
    g_autoptr(om_board) board = new_board(state, best_layout(state));
    om_weights weights = board->weights;
    board->weights.value = board->weights.watt = 0;
    om_shuffle(board, &state->run->random, 4);
    board->weights = weights;
    double merit = -INFINITY;
    while (!is_done(state) &&
           om_board_objective(board) > merit + 0.01 * state->run->gap * fabs(MAX(merit, 0))) {
        merit = om_board_objective(board);
        om_search(board, state->run, state->best,
                  FIRST_ANNEAL_TRIES + (gint64)POLISH_TRIES_PER_STACK * board->stacks.count, 0);
    }
}

/* They would only be in the way; pricing brings back any that help. */
static void drop_spare_tasks(const om_problem *problem, const om_layout *layout, om_layout *kept)
{
    for (int g = 0; g < layout->groups.count; g++) {
        om_mix mix = om_layout_mix(layout, g);
        om_share shares[OM_MAX_SLOTS];
        int size = 0;
        for (int i = 0; i < mix.size; i++)
            if (om_problem_level(problem, mix.shares[i].id)->role != OM_SPARE)
                shares[size++] = mix.shares[i];
        om_layout_add(kept, (om_mix){mix.node_class, mix.setting, size, shares},
                      layout->groups.at[g].nodes);
    }
}

static void optimize_merged(const om_problem *problem, om_run *run, om_outcome *best)
{
    optimizer state = {.problem = problem, .run = run, .best = best, .to_beat = best->objective};
    drop_spare_tasks(problem, &best->layout, &state.start);
    om_optimize_greedily(problem, run, &state.start);
    g_autoptr(om_board) board = new_board(&state, &state.start);
    om_outcome_offer(best, board);
    best->bound = om_bound_simply(problem);

    if (!is_done(&state) && run->search_only)
        use_search_alone(&state);
    else if (!is_done(&state))
        use_lp(&state);

    om_relaxation_free(state.relaxation);
    om_merge_clear(&state.merge);
    om_layout_clear(&state.start);
}

void om_optimize(const om_problem *problem, om_run *run, om_outcome *best)
{
    g_auto(om_merge) merge;
    g_auto(om_outcome) merged = {.objective = best->objective};
    om_merge_for_goal(&merge, problem);
    om_merge_lift(&merge, &best->layout, &merged.layout);
    optimize_merged(&merge.coarse, run, &merged);
    if (merged.objective > best->objective)
        om_merge_deal(&merge, &merged.layout, &best->layout);
    best->objective = merged.objective;
    best->bound = MAX(merged.bound, merged.objective);
}
