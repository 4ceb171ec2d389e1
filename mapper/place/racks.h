/* Numbers the (task class, rack) pairs that have a limit. */
#ifndef OM_PLACE_RACKS_H
#define OM_PLACE_RACKS_H

#include "place/problem.h"

typedef struct {
    const om_problem *problem;
    int *first; /* each task class's first cell, or -1 if it has no limit */
    int racks, count;
} om_rack_cells;

void om_rack_cells_init(om_rack_cells *cells, const om_problem *problem);
void om_rack_cells_clear(om_rack_cells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_rack_cells, om_rack_cells_clear)

/* -1 if there is no limit. */
static inline int om_rack_cell(const om_rack_cells *cells, int node_class, int task_class)
{
    if (cells->count == 0 || cells->first[task_class] < 0)
        return -1;
    int rack = cells->problem->nodes.at[node_class].rack;
    return rack < 0 ? -1 : cells->first[task_class] + rack;
}

#endif
