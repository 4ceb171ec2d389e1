/* Greedy placement: the first plan, and the remainder after rounding. */
#ifndef OM_PLACE_FILL_H
#define OM_PLACE_FILL_H

#include "place/run.h"

typedef struct {
    int candidates;  /* how many places to weigh for each task */
    bool within_cap; /* whether the power cap binds, or is only priced by the weights */
} om_fill_settings;

/* Gives each waiting task, higher levels first, the place that adds the most merit. It finishes
 * even past the deadline, though then it looks less far. */
void om_fill(om_board *board, om_run *run, om_fill_settings settings);

#endif
