/* Finding the jobs that were on one node at the same time. */
#ifndef OM_IMPORT_SHARING_H
#define OM_IMPORT_SHARING_H

#include "base/keys.h"

typedef struct {
    int node, job;
    double start, end;
} om_stay;

/* Starts zeroed. */
typedef struct {
    om_keys nodes;
    OM_VECTOR(om_stay) stays;
} om_sharing;

enum {
    OM_MOST_STAYS = 50000000
};

void om_sharing_clear(om_sharing *sharing);

/* For a host list that om_hostlist_count accepted. */
void om_sharing_add(om_sharing *sharing, int job, const char *nodes, double start, double end);

/* Whether each job shared a node. The caller frees it. */
bool *om_sharing_find(om_sharing *sharing, int job_count);

#endif
