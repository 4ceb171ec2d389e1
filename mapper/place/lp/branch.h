/* Closing the gap that rounding leaves on small problems.
 *
 * A layout falls short of the LP's bound by at least what each of its nodes earns less than the
 * best of its class. So one that beats a cutoff uses only mixes near the best, and where those are
 * few, an integer program over them settles the matter. */
#ifndef OM_PLACE_LP_BRANCH_H
#define OM_PLACE_LP_BRANCH_H

#include "place/lp/relax.h"

/* Looks for a layout whose linear objective, at the last proof's ratio, is `cutoff` or more, and
 * stops within `slack` of the best. Its effort grows with `most_mixes`. Replaces `layout` with it,
 * or with nothing. Returns a bound on the layouts that reach the cutoff, which is -INFINITY if
 * there are none. */
double om_branch(om_relaxation *relaxation, double cutoff, double slack, int most_mixes,
                 om_layout *layout);

#endif
