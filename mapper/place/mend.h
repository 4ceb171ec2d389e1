/* Placing tasks that fit nowhere as things stand, by turning others out. */
#ifndef OM_PLACE_MEND_H
#define OM_PLACE_MEND_H

#include "place/run.h"

/* Takes up to `steps` steps. Each forces one waiting task in where that turns out the tasks that
 * have been easiest to place, which then wait in their turn. What it finds is offered to `best`;
 * the board may end with more tasks waiting than it had. */
void om_mend(om_board *board, om_run *run, om_outcome *best, int steps);

#endif
