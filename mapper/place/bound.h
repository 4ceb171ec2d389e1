/* Bounds on a problem's goal. */
#ifndef OM_PLACE_BOUND_H
#define OM_PLACE_BOUND_H

#include "place/problem.h"

/* From each task's best speed and the number of slots alone. Weak, but it takes no time. */
double om_bound_simply(const om_problem *problem);

/* From a bound on the linear objective at `ratio`. */
double om_bound_from_linear(const om_problem *problem, double linear_bound, double ratio);

/* On the believed speed of the slowest task. */
double om_bound_slowest(const om_problem *problem);

#endif
