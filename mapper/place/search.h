/* Iterative search: try random changes, and keep those that pay. */
#ifndef OM_PLACE_SEARCH_H
#define OM_PLACE_SEARCH_H

#include "place/run.h"

/* Weights that make a board's merit follow its problem's goal. `ratio` is the value per watt to
 * beat. */
om_weights om_search_weights(const om_board *board, double ratio);

/* Tries about `tries` changes and offers what it finds to `best`. With `heat` above 0 it anneals:
 * at first it accepts losses of about that share of a task's value. Broken rules about sums get
 * dearer until they are mended. */
void om_search(om_board *board, om_run *run, om_outcome *best, gint64 tries, double heat);

/* Makes about `sweeps` tries for each slot, keeping just the changes that make no difference to the
 * merit. So whatever the weights and the belief cannot tell apart ends up random. */
void om_shuffle(om_board *board, om_random *random, int sweeps);

#endif
