/* The energy objective's problem: the most speed per watt, while each job keeps nearly the speed
 * that the fastest plan gives it. */
#ifndef OM_PLACE_ENERGY_H
#define OM_PLACE_ENERGY_H

#include "place/problem.h"

/* Turns a copy of the posed problem, with its quotas set, into that one. `floors` holds the least
 * sum of speeds for each job. */
void om_energy_pose(om_problem *jobs, const double *floors, double max_slowdown);

/* Those floors, from the fastest layout. The caller frees them. */
double *om_energy_floors(const om_problem *jobs, const om_layout *fastest, double max_slowdown);

#endif
