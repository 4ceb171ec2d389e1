/* What random placement would give: the yardstick for every gain. */
#ifndef OM_PLACE_BASELINE_H
#define OM_PLACE_BASELINE_H

#include "place/check.h"
#include "place/solver.h"

/* Means over some placements. Starts zeroed. */
typedef struct {
    om_plan_summary summary; /* speed, ips, watts, slowest and value */
    double *app_speed;       /* of a task of each app, counting the unplaced as 0 */
    double *app_tasks;
    int placements;
} om_average;

void om_average_add(om_average *average, const om_cluster *cluster, const om_audit *audit);
void om_average_clear(om_average *average);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_average, om_average_clear)

void om_baseline_measure(om_average *baseline, om_solver *solver);

#endif
