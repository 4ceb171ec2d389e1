/* The fair objective: the highest speed for the slowest task, then the largest total. */
#ifndef OM_PLACE_FAIR_H
#define OM_PLACE_FAIR_H

#include "place/run.h"

/* Improves a layout that meets the quotas, and leaves the slowest task's speed as the problem's
 * least speed. Returns a bound on that speed. */
double om_fair(om_problem *problem, om_run *run, om_layout *layout);

#endif
