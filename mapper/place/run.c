#include "place/run.h"

/* The LP's arithmetic proves nothing finer than this. */
static const double LEAST_GAP = 1e-6;

om_breaches om_outcome_offer(om_outcome *outcome, om_board *board)
{
    om_breaches breaches = om_board_settle(board);
    double objective = om_board_objective(board);
    if (!breaches.any && objective > outcome->objective) {
        outcome->objective = objective;
        om_board_export(board, &outcome->layout);
    }
    return breaches;
}

bool om_run_is_near(const om_run *run, om_goal goal, double objective, double bound)
{
    if (goal == OM_GOAL_COUNT)
        return bound < objective + 1;
    return objective >= bound - fabs(bound) * MAX(run->gap, LEAST_GAP);
}
