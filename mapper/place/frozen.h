/* Where no task may move and none waits, only the clocks are left to choose. */
#ifndef OM_PLACE_FROZEN_H
#define OM_PLACE_FROZEN_H

#include "place/run.h"

static inline bool om_problem_is_frozen(const om_problem *problem)
{
    return problem->terms.is_replan && om_problem_most_moves(problem) == 0 &&
           om_problem_newcomers(problem) == 0;
}

/* Gives each node its best clock, offers that, and tightens the bounds. That is the optimum unless
 * a cap or floors tie nodes together. */
void om_frozen_choose_clocks(om_board *board, om_outcome *best);

#endif
