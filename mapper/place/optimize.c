#include "place/optimize.h"

#include <oppmap/limits.h>

#include "place/bound.h"
#include "place/fill.h"
#include "place/frozen.h"
#include "place/mend.h"
#include "place/optimizer.h"
#include "place/search.h"

enum {
    CAREFUL_CANDIDATES = 128,
    POLISH_TRIES_PER_STACK = 24,
    FIRST_ANNEAL_TRIES = 20000,
    MOST_ANNEAL_TRIES = 1 << 26,
    FIRST_MEND_STEPS = 256,
    TRIES_PER_MEND_STEP = 128,
    FEW_MIXES = 200,
    MANY_MIXES = 4000,
    FEW_NODES = 500,
};

static const double HEAT = 0.015;
static const double SECONDS_FOR_BOTH = 6; /* with less, a large LP would not finish anyway */
static const double PENALTY_OVER_PRICE = 2;

bool om_optimizer_is_done(om_optimizer *state)
{
    const om_outcome *best = state->best;
    return om_run_is_near(state->run, state->problem->terms.goal, best->objective, best->bound) ||
           best->bound < state->lowest - 1e-6 || om_deadline_passed(&state->run->deadline);
}

const om_layout *om_optimizer_layout(const om_optimizer *state)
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

om_board *om_optimizer_board(om_optimizer *state, const om_layout *layout)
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

static gint64 polish_tries(const om_board *board)
{
    return (gint64)POLISH_TRIES_PER_STACK * board->stacks.count * (board->speed_sum ? 4 : 1);
}

void om_optimizer_complete(om_optimizer *state, om_board *board)
{
    bool is_count = state->problem->terms.goal == OM_GOAL_COUNT;
    om_outcome_offer(state->best, board);
    om_fill(board, state->run,
            (om_fill_settings){CAREFUL_CANDIDATES,
                               .is_strict = is_count && !om_board_is_over_cap(board, 0)});
    om_outcome_offer(state->best, board);
    if (om_board_lacks_tasks(board) && !om_optimizer_is_done(state))
        om_mend(board, state->run, state->best, FIRST_MEND_STEPS);
    om_search(board, state->run, state->best, (om_effort){.tries = polish_tries(board)});
}

/* False if it gained too little to go on. */
static bool anneal(om_optimizer *state, gint64 tries, double heat)
{
    double before = state->best->objective;
    g_autoptr(om_board) board = om_optimizer_board(state, om_optimizer_layout(state));
    if (om_board_lacks_tasks(board))
        om_mend(board, state->run, state->best, (int)(tries / TRIES_PER_MEND_STEP));
    if (!om_optimizer_is_done(state))
        om_search(board, state->run, state->best, (om_effort){.tries = tries, .heat = heat});
    om_board_export(board, &state->start);
    double after = state->best->objective;
    double worthwhile =
        MAX(0.1 * state->run->gap * after, 0.01 * MIN(state->best->bound - after, after));
    return after > before && after - before > worthwhile;
}

/* Whether a layout is wanted at any price: there is no valid one, or tasks wait that might fit. */
static bool is_pressing(const om_optimizer *state)
{
    return state->problem->terms.goal == OM_GOAL_COUNT || state->best->objective == -INFINITY;
}

static void search_until_stalled(om_optimizer *state)
{
    gint64 tries = FIRST_ANNEAL_TRIES +
                   (gint64)POLISH_TRIES_PER_STACK * 8 * om_optimizer_layout(state)->shares.count;
    /* A fresh plan tries harder to place tasks than a re-plan, which then finds nothing to add. */
    int patience = is_pressing(state) && !state->problem->terms.is_replan ? 4 : 2;
    if (om_problem_is_frozen(state->problem))
        tries /= 16;
    for (int stalls = 0; stalls < patience && !om_optimizer_is_done(state);) {
        stalls = anneal(state, tries, HEAT * (1 + 2 * stalls)) ? 0 : stalls + 1;
        tries = MIN(2 * tries, MOST_ANNEAL_TRIES);
    }
}

/* Whether the rules that a relaxed LP forgets matter so much that its solution is no guide. */
static bool has_local_rules(const om_problem *problem)
{
    for (int c = 0; c < problem->tasks.count; c++)
        if (om_problem_rules(problem, c)->prefers >= 0 ||
            om_problem_rules(problem, c)->max_per_rack < G_MAXINT)
            return true;
    return false;
}

/* For where the LP's solution would ignore locality, or reshuffle a running cluster. It then gives
 * the bound, and a layout only as a last resort. */
static void search_then_bound(om_optimizer *state)
{
    om_deadline *deadline = &state->run->deadline;
    bool has_time_for_lp =
        !state->relaxation && deadline->at_seconds - om_clock_seconds() > SECONDS_FOR_BOTH;
    double whole = om_deadline_shorten(deadline, has_time_for_lp ? 0.75 : 1);
    search_until_stalled(state);
    deadline->at_seconds = whole;
    if (!state->relaxation && !om_optimizer_is_done(state))
        om_optimizer_relax(state, false, 0.8);
    if (is_pressing(state) && !om_optimizer_is_done(state))
        om_optimizer_round(state);
    om_optimizer_tighten(state);
}

static void use_lp(om_optimizer *state)
{
    bool is_small = om_merge_is_small(state->problem);
    bool is_replan = state->problem->terms.is_replan;
    bool is_local = has_local_rules(state->problem);
    /* The relaxed LP is far the quicker, and mostly shows that little is worth moving. */
    if (is_replan && (is_small || !is_local))
        om_optimizer_relax(state, false, 0.4);
    if (om_optimizer_is_done(state))
        return;
    if (!is_small && (is_replan || is_local)) {
        search_then_bound(state);
        return;
    }

    om_optimizer_relax(state, is_small, is_small ? 0.7 : 0.4);
    if (is_replan && om_optimizer_is_done(state))
        return;
    bool can_gain = om_optimizer_round(state);
    om_optimizer_tighten(state);
    if (!can_gain)
        return;
    om_optimizer_branch(state, FEW_MIXES);
    search_until_stalled(state);
    /* With many nodes the gap is down to many small roundings, which branching cannot close. */
    if (is_pressing(state) || om_problem_node_count(state->problem) <= FEW_NODES)
        om_optimizer_branch(state, MANY_MIXES);
}

/* The mapping paper's method: start at random, and keep the swaps that help. */
static void use_search_alone(om_optimizer *state)
{
    g_autoptr(om_board) board = om_optimizer_board(state, om_optimizer_layout(state));
    om_weights weights = board->weights;
    board->weights.value = board->weights.watt = 0;
    if (!state->problem->terms.is_replan)
        om_shuffle(board, &state->run->random, 4);
    board->weights = weights;
    for (bool gains = true; gains && !om_optimizer_is_done(state);) {
        double before = om_board_objective(board);
        om_search(board, state->run, state->best,
                  (om_effort){.tries = FIRST_ANNEAL_TRIES + polish_tries(board)});
        gains = om_board_objective(board) > before + 0.01 * state->run->gap * fabs(before);
    }
}

/* Does what needs no further moves: seats the newcomers well or, to place more, turns others
 * out. */
static void settle_in(om_optimizer *state, om_board *board)
{
    if (state->problem->terms.goal == OM_GOAL_COUNT) {
        int missing = om_problem_open_quota(state->problem) - (int)om_board_objective(board);
        om_mend(board, state->run, state->best, FIRST_MEND_STEPS + 4 * missing);
    } else if (om_problem_newcomers(state->problem) > 0 || board->total.moves > 0) {
        board->max_moves = MIN(board->max_moves, board->total.moves);
        om_search(board, state->run, state->best,
                  (om_effort){.tries = FIRST_ANNEAL_TRIES / 10 + polish_tries(board),
                              .keep_clocks = true});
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
            if (om_problem_level(problem, mix.shares[i].id)->role != OM_SPARE ||
                problem->terms.is_replan)
                shares[size++] = mix.shares[i];
        om_layout_add(kept, (om_mix){mix.node_class, mix.setting, size, shares},
                      layout->groups.at[g].nodes);
    }
}

/* What changes must gain in all. No plan is perfect, so with no such threshold one that was fed
 * back would keep changing a little. Nor is the loss of a node a reason to move tasks that it
 * spared. */
static bool is_worth_changing(const om_optimizer *state, const om_outcome *steady)
{
    const om_problem *problem = state->problem;
    double to_beat = steady->objective;
    if (problem->terms.lost_tasks > 0 && state->run->gap > 0 &&
        om_problem_moves(problem, &state->best->layout) >
            om_problem_moves(problem, &steady->layout))
        to_beat *= 1 + problem->terms.lost_tasks / fmax(om_problem_total_quota(problem), 1);
    return !om_run_is_near(state->run, OM_GOAL_VALUE, to_beat, state->best->objective);
}

static void improve(om_optimizer *state, om_board *board)
{
    om_outcome *best = state->best;
    g_auto(om_outcome) steady = {.objective = -INFINITY};
    if (state->problem->terms.is_replan && state->problem->terms.goal != OM_GOAL_COUNT) {
        steady.objective = best->objective;
        om_layout_copy(&steady.layout, &best->layout);
    }
    bool is_frozen = om_problem_is_frozen(state->problem);
    if (is_frozen)
        om_frozen_choose_clocks(board, best);
    if (is_frozen && !om_optimizer_is_done(state) && !om_merge_is_small(state->problem))
        search_until_stalled(state);
    else if (!om_optimizer_is_done(state))
        (state->run->search_only ? use_search_alone : use_lp)(state);
    if (steady.objective > state->to_beat && !is_worth_changing(state, &steady)) {
        best->objective = steady.objective;
        om_layout_copy(&best->layout, &steady.layout);
    }
}

static void optimize_merged(const om_problem *problem, om_run *run, om_outcome *best)
{
    om_optimizer state = {.problem = problem, .run = run, .best = best, .to_beat = best->objective};
    if (problem->terms.goal != OM_GOAL_COUNT)
        state.lowest = -problem->terms.move_cost * om_problem_most_moves(problem);
    drop_spare_tasks(problem, &best->layout, &state.start);
    om_fill_quickly(problem, run, &state.start);
    g_autoptr(om_board) board = om_optimizer_board(&state, &state.start);
    om_outcome_offer(best, board);
    best->bound = best->gross_bound = om_bound_simply(problem);
    if (problem->terms.is_replan && !om_optimizer_is_done(&state))
        settle_in(&state, board);
    improve(&state, board);

    if (state.relaxation && run->slot_prices)
        om_prices_per_slot(&state.relaxation->prices, &state.merge.coarse, run->slot_prices);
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
    best->gross_bound = MAX(merged.gross_bound, merged.objective);
}
