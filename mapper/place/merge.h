/* Merging classes, so that the problem's size does not depend on the cluster's. */
#ifndef OM_PLACE_MERGE_H
#define OM_PLACE_MERGE_H

#include "place/score.h"

typedef struct {
    const om_problem *fine;
    om_problem coarse;
    int *task_class; /* the coarse class of each fine one; -1 if none of its tasks can be placed */
    int *node_class;

    /* If not exact, the coarse problem is a relaxation: every fine layout is valid in it, and
     * is worth at most `value_slack` more than it seems there. */
    bool exact;
    double value_slack;
    om_rules *relaxed_rules;
} om_merge;

/* Merges just the classes that are interchangeable whatever the goal and quotas. */
void om_merge_equal(om_merge *merge, const om_problem *fine);

/* Merges the classes that are interchangeable for the goal and quotas as they stand. */
void om_merge_for_goal(om_merge *merge, const om_problem *fine);

/* Whether the LP can take a problem as it is. */
bool om_merge_is_small(const om_problem *problem);

/* Merges the result of om_merge_for_goal until the LP is small. It forgets where tasks run now,
 * locality, and the rules about single jobs. */
void om_merge_relaxed(om_merge *merge, const om_problem *fine);

void om_merge_clear(om_merge *merge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_merge, om_merge_clear)

/* Each replaces what its last argument holds. Dealing keeps tasks where they run now, as far as the
 * coarse layout allows. Dealing out a relaxation can break fine rules. */
void om_merge_lift(const om_merge *merge, const om_layout *fine, om_layout *coarse);
void om_merge_deal(const om_merge *merge, const om_layout *coarse, om_layout *fine);

/* One mix, lifted into `shares`. */
om_mix om_merge_lift_mix(const om_merge *merge, om_mix fine, om_share *shares);

/* For the kinds of merging. Each adds a fine class to the coarse one with this id, which may be
 * new. */
void om_merge_begin(om_merge *merge, const om_problem *fine);
void om_merge_join_tasks(om_merge *merge, int fine, int id, int level);
void om_merge_join_nodes(om_merge *merge, int fine, int id, om_node_class node);

#endif
