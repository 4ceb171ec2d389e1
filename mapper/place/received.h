/* A plan that was made elsewhere, held as the lists that its accessors hand out. */
#ifndef OM_PLACE_RECEIVED_H
#define OM_PLACE_RECEIVED_H

#include <oppmap/changes.h>

#include "base/vector.h"

typedef struct {
    OM_VECTOR(om_plan_job) jobs;
    OM_VECTOR(om_plan_app) apps;
    OM_VECTOR(om_plan_group) groups;
    OM_VECTOR(om_plan_member) members; /* of each group in turn */
    OM_VECTOR(om_plan_task) tasks;     /* by job; none unless they were asked for */
    OM_VECTOR(om_step) steps;
    OM_VECTOR(om_slower_job) slower;
    om_changes changes;
    bool has_changes, has_pins;
    GStringChunk *texts;
} om_received;

/* Once every list is in, points them at each other. */
void om_received_finish(om_received *received);

/* Takes NULL. */
void om_received_free(om_received *received);

#endif
