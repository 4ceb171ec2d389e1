/* The fair objective: the highest speed for the slowest task, then the largest total. */
#ifndef OM_PLACE_FAIR_H
#define OM_PLACE_FAIR_H

#include "place/run.h"

/* Improves a layout that meets the quotas, and leaves the slowest task's speed as the problem's
 * least speed. Unless that can rise by the share `least_rise`, it is left as it is. Returns a bound
 * on it. */
double om_fair(om_problem *problem, om_run *run, double least_rise, om_layout *layout);

#endif
