/* Where each task is: a placement as `plan --format csv` writes it. */
#ifndef OM_CLUSTER_ROSTER_H
#define OM_CLUSTER_ROSTER_H

#include "cluster/cluster.h"

/* A placed row that matches no task, or no node. The texts belong to the roster. */
typedef struct {
    const char *job, *node;
    int number;
    int task; /* the task that it is, if only its node is unknown; else -1 */
    int line;
} om_stray;

/* Tasks are counted over all jobs, from each job's first_task. */
typedef struct {
    char *path;
    int *node;   /* of each task, or -1 */
    int *number; /* of each task, as the file gives it; these need not be consecutive */
    bool *pinned;
    int *mhz; /* of each node; 0 if not given */
    bool has_pins;
    OM_VECTOR(om_stray) strays;
    GStringChunk *texts;
} om_roster;

/* One in which nothing is placed. */
om_roster *om_roster_new(const om_cluster *cluster);
om_roster *om_roster_read(const om_cluster *cluster, om_source source, om_error *error);
void om_roster_free(om_roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_roster, om_roster_free)

/* An all-or-none job that is pinned and has lost a task could neither stop nor, perhaps, be
 * completed. That must not leave the whole cluster without a plan, so the rule is lifted, with a
 * warning. */
void om_roster_excuse_pinned_gangs(const om_roster *current, om_cluster *cluster);

/* What is wrong with a stray row. The caller frees it. */
char *om_roster_describe(const om_cluster *cluster, const om_stray *stray);

#endif
