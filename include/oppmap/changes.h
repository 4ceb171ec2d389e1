/* How to get from the current placement to a plan. */
#ifndef OPPMAP_CHANGES_H
#define OPPMAP_CHANGES_H

#include <oppmap/plan.h>

typedef struct {
    int moves;           /* running tasks that change node */
    int starts;          /* tasks that were waiting, or were lost with their node */
    int stops;           /* running tasks that are left unplaced, or that no job has any more */
    int clock_changes;   /* of nodes that stay in use */
    int slower_tasks;    /* running tasks that lose speed, the stopped among them */
    double value_before; /* in the objective's unit */
    double gain;         /* how much better the plan's value is than that */
} om_change_summary;

typedef enum {
    OM_ACTION_STOP,
    OM_ACTION_MOVE,
    OM_ACTION_START,
    OM_ACTION_CLOCK
} om_action;

typedef struct {
    om_action action;
    const char *job;  /* NULL for a clock change */
    int task;         /* -1 for a clock change */
    const char *from; /* the node that it leaves or, for a start, that it last ran on; or NULL */
    const char *to;   /* the node that it goes to, or whose clock changes; NULL for a stop */
    int mhz;          /* of that node; 0 if there is none */
} om_step;

/* A job with running tasks that lose speed. */
typedef struct {
    const char *job;
    int tasks;                        /* that get slower */
    double speed_before, speed_after; /* their means, counting the stopped as 0 */
} om_slower_job;

typedef struct {
    om_change_summary summary;
    /* Done in this order, no step overfills a node or brings together tasks that must be apart.
     * Where moves block each other, one of them is a stop and a later start. */
    const om_step *steps;
    int step_count;
    const om_slower_job *slower; /* the greatest loss first */
    int slower_count;
} om_changes;

/* NULL unless the plan's input has a current placement. It belongs to the plan. */
const om_changes *om_plan_changes(const om_plan *plan);

extern const char *const om_action_names[];

#endif
