/* Solves one problem, taking each costlier step only while the gap is still open. */
#ifndef OM_PLACE_OPTIMIZE_H
#define OM_PLACE_OPTIMIZE_H

#include "place/run.h"

/* Starts from whatever is valid in best->layout, and replaces that layout only with one whose
 * objective is above best->objective. Sets both bounds, which are never below best->objective. */
void om_optimize(const om_problem *problem, om_run *run, om_outcome *best);

#endif
