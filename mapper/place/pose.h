/* From the operator's tables to a problem, and from its layout back to named nodes. */
#ifndef OM_PLACE_POSE_H
#define OM_PLACE_POSE_H

#include <oppmap/plan.h>

#include "place/problem.h"

/* A problem with a task class for each job, with the same id, and a node class for each run of
 * consecutive nodes that nothing tells apart. */
typedef struct {
    om_problem problem;
    om_geography geography;
    double worth_unit; /* what a worth of 1 is in the objective's unit */
    om_layout current; /* the current placement over jobs and named nodes, if there is one */
} om_posed;

typedef struct {
    /* Leaves the tasks that may move unplaced, and so gives what a fresh start could reach. */
    bool only_fixed_residents;
    const om_node_range *extra_like; /* adds one nameless node like these; or NULL */
} om_pose_options;

/* All tasks start in one level. `posed` must not move while it is in use. */
void om_pose(om_posed *posed, const om_rates *rates, const om_plan_settings *settings,
             om_pose_options options);
void om_posed_clear(om_posed *posed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_posed, om_posed_clear)

/* Gives each priority a level of its own. False if there is just one. */
bool om_pose_priorities(om_problem *problem);

/* Gives the groups of a posed problem's layout their first nodes, and sorts them by those. */
void om_pose_name_nodes(const om_problem *problem, om_layout *layout);

#endif
