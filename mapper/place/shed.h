/* Taking tasks and watts off a board until it keeps the rules. Pinned tasks stay. */
#ifndef OM_PLACE_SHED_H
#define OM_PLACE_SHED_H

#include "place/board.h"

/* Stops every task of a class. */
void om_shed_class(om_board *board, int task_class);

/* Stops the all-or-none classes that are only partly placed. */
void om_shed_partial_classes(om_board *board);

/* Lowers clocks, and then stops tasks from the lowest priority up, until the cap holds. */
void om_shed_watts(om_board *board);

#endif
