/* Solves one problem, taking each costlier step only while the gap is still open. */
#ifndef OM_PLACE_OPTIMIZE_H
#define OM_PLACE_OPTIMIZE_H

#include "place/run.h"

/* Starts from whatever is valid in best->layout, and replaces that layout only with one whose
 * objective is above best->objective. Sets best->bound, which is never below best->objective. */
void om_optimize(const om_problem *problem, om_run *run, om_outcome *best);

/* A quick greedy layout that places what it can. */
void om_optimize_greedily(const om_problem *problem, om_run *run, om_layout *layout);

#endif
