/* What a job asks of the nodes that it runs on. */
#ifndef OM_CLUSTER_RULES_H
#define OM_CLUSTER_RULES_H

#include <glib.h>

enum {
    OM_PLAIN = 0
}; /* the id of the rules of a job that asks nothing */

/* Jobs that ask the same share one of these. It has no padding, so its bytes can be a key. */
typedef struct {
    double memory_gb;    /* of each task */
    double remote_speed; /* multiplies its rate off its preferred nodes */
    int slots;           /* of each task */
    int requirement;     /* in om_cluster.requirements, or -1 */
    int prefers;         /* in om_cluster.preferences, or -1 */
    int max_per_node, max_per_rack;
    gboolean exclusive, all_or_none;
    int owner; /* the job, if any rule speaks of the job as a whole or of other jobs; else -1 */
} om_rules;

static const om_rules OM_PLAIN_RULES = {0, 1, 1, -1, -1, G_MAXINT, G_MAXINT, FALSE, FALSE, -1};

#endif
