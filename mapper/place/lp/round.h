/* From the LP's fractions of nodes to whole nodes. What is left over is for om_fill to place. */
#ifndef OM_PLACE_LP_ROUND_H
#define OM_PLACE_LP_ROUND_H

#include "place/lp/relax.h"

/* Rounds the solution as it stands. Each replaces what `layout` holds. */
void om_round(const om_relaxation *relaxation, om_layout *layout);

/* Rounds a few patterns at a time, and solves again for the rest. The master and the pricer are as
 * they were afterwards, but for new patterns. */
void om_dive(om_relaxation *relaxation, om_layout *layout);

#endif
