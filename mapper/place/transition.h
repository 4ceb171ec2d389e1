/* A placement held against the current one, task by task. */
#ifndef OM_PLACE_TRANSITION_H
#define OM_PLACE_TRANSITION_H

#include <oppmap/changes.h>

#include "place/check.h"
#include "place/problem.h"

/* Where each task is in a placement, counting tasks over all jobs. */
typedef struct {
    int *node;     /* -1 if unplaced */
    double *speed; /* 0 if unplaced */
    int *setting;  /* of each node; -1 if it is empty */
} om_seating;

typedef struct {
    om_changes changes;
    const om_input *input;
    om_seating before, after; /* tasks on nodes that are down count as unplaced before */
    int departures;           /* moves, and stops of tasks that a job still has */
    OM_VECTOR(om_step) steps;
    OM_VECTOR(om_slower_job) slower;
} om_transition;

typedef struct {
    const om_layout *placement; /* over jobs and named nodes */
    om_audit *audit;
} om_audited;

/* Tasks of a job are interchangeable, so as many as possible are taken to stay where they are.
 * Flags the pins and drains that `after` breaks, and departures above `max_moves`, in its audit. */
om_transition *om_transition_new(const om_input *input, om_audited before, om_audited after,
                                 double max_moves);
void om_transition_free(om_transition *transition);

/* By how many MHz the clock rises, on a node that stays in use. */
int om_transition_clock_step(const om_transition *transition, int node);

/* Lists the steps in a safe order. `jobs` is the posed problem. */
void om_transition_order(om_transition *transition, const om_problem *jobs);

#endif
