/* What a node would give one more task. */
#ifndef OM_PLACE_ONLINE_OFFER_H
#define OM_PLACE_ONLINE_OFFER_H

#include "place/online/upkeep.h"

/* The rules that the nodes of a group need not share. */
om_rule om_node_bars(const om_live_node *node, const om_live_job *job);

/* Scores one more task of a class in a group, or returns the rule that forbids it. */
om_rule om_group_offer(om_placer *placer, om_open_group *group, int task_class, double *score);

/* What that score is not expected to pass. It costs far less, and spares most offers. */
double om_group_ceiling(om_placer *placer, om_open_group *group, const om_kind *kind);

/* Its group's offer, unless the node bars the job. */
om_rule om_node_offer(om_placer *placer, om_live_node *node, om_live_job *job, om_offer *offer);

/* For up to `most` tasks of a job if the node were empty, as far as the rules for one node say. */
om_room om_node_room(const om_placer *placer, const om_live_node *node, const om_live_job *job,
                     int most);

/* Whether all that is on a node keeps those rules. */
bool om_node_is_sound(const om_placer *placer, const om_live_node *node);

/* The clock for what a node runs, with one more task of `added` unless that is NULL. */
int om_node_best_mhz(const om_placer *placer, const om_live_node *node, const om_live_job *added);

/* What a job's task gets at that clock, on the same terms. It has no score. */
om_seat om_node_describe(const om_placer *placer, const om_live_node *node, const om_live_job *job,
                         int mhz, bool is_added);

/* Puts one task on a node that would take it, and sets the node's clock. */
void om_node_seat(om_placer *placer, om_live_node *node, om_live_job *job, om_stay task);

#endif
