/* What watts buy, and what more nodes would. */
#ifndef OPPMAP_FRONTIER_H
#define OPPMAP_FRONTIER_H

#include <oppmap/plan.h>

/* The fastest plan under one power cap. Every point places as many tasks as the fastest of all. */
typedef struct {
    double power_cap_watts;
    double watts, speed;
    double bound, gap; /* on the speed under that cap */
    double watts_per_speed;
} om_frontier_point;

/* What one more node of a type would add, with no cap. It is like the type's first node. */
typedef struct {
    const char *machine;
    int nodes;
    int tasks_added;
    double speed_added;             /* the rise in the bound, which rounding does not blur */
    double least_added, most_added; /* proven limits on the rise in the optimum */
} om_frontier_machine;

typedef struct {
    const om_frontier_point *points; /* from the least watts found to the fastest plan */
    int point_count;
    const om_frontier_machine *machines; /* those in the nodes table */
    int machine_count;
    const char *const *notes; /* ends with NULL; says so if the watts for a curve are missing */
} om_frontier;

/* Uses power_down, the gap, the seed and the time limit, which all the solves share. Returns NULL
 * and fills `error` on failure. */
om_frontier *om_frontier_compute(const om_input *input, const om_plan_settings *settings,
                                 om_error *error);

/* Takes NULL. */
void om_frontier_free(om_frontier *frontier);

#endif
