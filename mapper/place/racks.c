#include "place/racks.h"

void om_rack_cells_init(om_rack_cells *cells, const om_problem *problem)
{
    *cells = (om_rack_cells){problem, om_ints_filled(problem->tasks.count, -1), 0, 0};
    for (int k = 0; k < problem->nodes.count; k++)
        cells->racks = MAX(cells->racks, problem->nodes.at[k].rack + 1);
    for (int c = 0; c < problem->tasks.count && cells->racks > 0; c++) {
        if (om_problem_rules(problem, c)->max_per_rack < G_MAXINT) {
            cells->first[c] = cells->count;
            cells->count += cells->racks;
        }
    }
}

void om_rack_cells_clear(om_rack_cells *cells)
{
    g_free(cells->first);
}
