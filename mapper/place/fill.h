/* Greedy placement: the first plan, and the remainder after rounding. */
#ifndef OM_PLACE_FILL_H
#define OM_PLACE_FILL_H

#include "place/run.h"

typedef struct {
    int candidates; /* how many places to weigh for each task */
    /* Whether the power cap binds and a class that is all-or-none must fit whole. If not, the
     * search that follows has to mend those. */
    bool is_strict;
} om_fill_settings;

/* Gives each waiting task, higher levels first, the place that adds the most merit. It finishes
 * even past the deadline, though then it looks less far. */
void om_fill(om_board *board, om_run *run, om_fill_settings settings);

/* The same, strictly and with few candidates, on whatever is valid in a layout. */
void om_fill_quickly(const om_problem *problem, om_run *run, om_layout *layout);

#endif
