/* From the operator's tables to a problem, and from its layout back to named nodes. */
#ifndef OM_PLACE_POSE_H
#define OM_PLACE_POSE_H

#include <oppmap/plan.h>

#include "place/problem.h"

/* A task class for each job and a node class for each range of nodes, with the same ids, and all in
 * one level. Tasks that no node could ever take are left out. Returns what a worth of 1 is in the
 * objective's unit. */
double om_pose(om_problem *problem, const om_rates *rates, const om_plan_settings *settings);

/* Gives each priority a level of its own. False if there is just one. */
bool om_pose_priorities(om_problem *problem);

/* Gives the groups of a posed problem's layout their first nodes, and sorts them by those. */
void om_pose_name_nodes(const om_cluster *cluster, om_layout *layout);

#endif
