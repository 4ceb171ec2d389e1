/* Deciding how many tasks of each priority to place: as many as the rules allow, higher first. */
#ifndef OM_PLACE_ADMIT_H
#define OM_PLACE_ADMIT_H

#include "place/run.h"

/* Improves `layout`, and sets each level's quota to what it then places. Returns whether no layout
 * places more. */
bool om_admit(om_problem *problem, om_run *run, om_layout *layout);

/* Adds to `layout` the waiting tasks that simply fit, and sets the quotas to what it then places.
 * Returns whether that raised any quota. */
bool om_admit_greedily(om_problem *problem, om_run *run, om_layout *layout);

/* Whether the quotas take in every task. */
bool om_admit_is_whole(const om_problem *problem);

#endif
