/* The inside of an om_plan. */
#ifndef OM_PLACE_PLAN_H
#define OM_PLACE_PLAN_H

#include "place/check.h"
#include "place/solver.h"

/* Consecutive tasks of one job that are one share of one group, or that are unplaced. */
typedef struct {
    int first_task; /* counting over all jobs */
    int first_in_job;
    int job;
    int group, share; /* -1 if unplaced */
} om_task_run;

struct om_plan {
    const om_input *input;
    bool power_down;
    om_layout placement;
    om_audit audit;       /* its summary is the plan's */
    const char **reasons; /* for each job; NULL if every task is placed */
    GPtrArray *notes;

    /* Made on first use. */
    om_task_run *runs; /* and one more, which starts past the last task */
    int run_count, last_run;
    OM_VECTOR(om_plan_group) groups;
    om_plan_member *members;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_plan, om_plan_free)

/* A checked plan under one policy, with no gain over random or time. */
om_plan *om_plan_from_solver(om_solver *solver, om_policy policy, bool with_bound, om_error *error);

#endif
