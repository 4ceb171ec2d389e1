/* Iterative search: try random changes, and keep those that pay. */
#ifndef OM_PLACE_SEARCH_H
#define OM_PLACE_SEARCH_H

#include "place/run.h"

/* Weights that make a board's merit follow its problem's goal. `ratio` is the value per watt to
 * beat. */
om_weights om_search_weights(const om_board *board, double ratio);

typedef struct {
    gint64 tries;
    double heat; /* above 0, it anneals: at first it accepts losses of about this share of a task's
                    value */
    bool keep_clocks;
} om_effort;

/* Offers what it finds to `best`. Broken rules about sums get dearer until they are mended. */
void om_search(om_board *board, om_run *run, om_outcome *best, om_effort effort);

/* Makes about `sweeps` tries for each slot, keeping just the changes that make no difference to the
 * merit. So whatever the weights and the belief cannot tell apart ends up random. */
void om_shuffle(om_board *board, om_random *random, int sweeps);

#endif
