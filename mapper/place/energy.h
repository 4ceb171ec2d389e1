/* The energy objective's problem: the most speed per watt, while each job keeps nearly the speed
 * that the fastest plan gives it. */
#ifndef OM_PLACE_ENERGY_H
#define OM_PLACE_ENERGY_H

#include "place/problem.h"

/* Turns a copy of the posed problem, with its quotas set, into that one. `floors` holds the least
 * sum of speeds for each job. False if they need more tasks placed than the quotas allow. */
bool om_energy_pose(om_problem *jobs, const double *floors, double max_slowdown);

/* Each job's sum of speeds in a layout. The caller frees them. */
double *om_energy_speed_sums(const om_problem *jobs, const om_layout *layout);

#endif
