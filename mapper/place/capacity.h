/* How many tasks of a class the cluster could hold if nothing else ran. */
#ifndef OM_PLACE_CAPACITY_H
#define OM_PLACE_CAPACITY_H

#include "place/score.h"

typedef struct {
    int tasks;    /* at most the class's own; 0 for an all-or-none class that does not fit whole */
    om_rule rule; /* what keeps it below that */
} om_capacity;

/* The rule that keeps a lone task off a node class whatever its state, or OM_RULE_NONE. */
om_rule om_capacity_bars(const om_problem *problem, int node_class, int task_class);

/* With `ever`, nodes that are down or draining count as up. */
om_capacity om_capacity_of(const om_problem *problem, int task_class, int tasks, bool ever);

#endif
