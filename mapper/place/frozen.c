#include "place/frozen.h"

#include "place/bound.h"

enum {
    MOST_RATIO_ROUNDS = 8
};

/* Returns the most that a node of the stack could add to the linear objective. */
static double choose_clock(om_board *board, int stack)
{
    om_clocks clocks = om_problem_clocks(board->problem, board->stacks.at[stack].node_class);
    double most = -INFINITY;
    for (int setting = clocks.top; setting < clocks.end; setting++) {
        if (om_board_draft_clock(board, stack, setting))
            continue;
        om_score score = board->change.edits[0].score;
        most = MAX(most, score.value - board->weights.watt * score.watts);
        if (om_board_gain(board, board->stacks.at[stack].nodes) > 0)
            om_board_apply(board, board->stacks.at[stack].nodes);
    }
    return most;
}

void om_frozen_choose_clocks(om_board *board, om_outcome *best)
{
    const om_problem *problem = board->problem;
    if (board->total.moves > 0) {
        /* Some mix is valid at no clock or, under a cap, may only need lower ones elsewhere. */
        if (isinf(problem->terms.power_cap))
            best->bound = best->gross_bound = -INFINITY;
        return;
    }
    for (int round = 0; round < (problem->terms.goal == OM_GOAL_RATIO ? MOST_RATIO_ROUNDS : 1);
         round++) {
        double ratio = board->weights.watt;
        double linear = -ratio * om_problem_empty_watts(problem);
        for (int s = 0; s < board->stacks.count; s++)
            linear += board->stacks.at[s].nodes * choose_clock(board, s);
        om_outcome_offer(best, board);
        if (problem->terms.goal != OM_GOAL_COUNT)
            best->bound = best->gross_bound =
                fmin(best->bound, om_bound_from_linear(problem, linear, ratio, 0));
        board->weights.watt = problem->terms.goal == OM_GOAL_RATIO ? om_board_objective(board) : 0;
    }
}
