/* Bounds on a problem's goal. */
#ifndef OM_PLACE_BOUND_H
#define OM_PLACE_BOUND_H

#include "place/merge.h"
#include "place/price/prices.h"

/* From each task's best speed and the number of slots alone. Weak, but it takes no time. */
double om_bound_simply(const om_problem *problem);

/* From a bound on the linear objective at `ratio`. `most_charge` is 0 or less: the most that
 * moves can take off the value. */
double om_bound_from_linear(const om_problem *problem, double linear_bound, double ratio,
                            double most_charge);

/* What can be taken off the linear bound of a relaxed merge, proven by `prices` and `profits`,
 * because tasks are where they are and moves are limited and cost `move_cost`. */
double om_bound_inertia(const om_merge *merge, const om_prices *prices, const double *profits,
                        double move_cost);

/* On the believed speed of the slowest task. */
double om_bound_slowest(const om_problem *problem);

#endif
