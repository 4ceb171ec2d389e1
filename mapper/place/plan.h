/* The inside of an om_plan. */
#ifndef OM_PLACE_PLAN_H
#define OM_PLACE_PLAN_H

#include "place/baseline.h"
#include "place/reason.h"
#include "place/received.h"
#include "place/transition.h"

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
    om_audit audit; /* its summary is the plan's */
    om_average average, baseline;
    double *floors;     /* as in om_answer */
    om_reason *reasons; /* for each job; NULL if every task is placed, or it was only checked */
    om_transition *transition; /* NULL unless there is a current placement */
    GPtrArray *notes;
    om_received *received; /* if not NULL, it has only this, its summary and its notes */

    /* Made on first use. */
    om_task_run *runs; /* and one more, which starts past the last task */
    int run_count, last_run;
    OM_VECTOR(om_plan_group) groups;
    om_plan_member *members;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_plan, om_plan_free)

/* Scores a placement. Takes it, and the floors. The notes are left open, without their last
 * NULL. */
om_plan *om_plan_new(const om_rates *rates, const om_plan_settings *settings, om_layout placement,
                     double *floors);

/* An empty one, to be filled with what a service sends. */
om_plan *om_plan_new_received(void);

/* Works out how the plan differs from the `current` placement. */
void om_plan_hold_against(om_plan *plan, const om_rates *rates, const om_plan_settings *settings,
                          const om_layout *current, double max_moves);

void om_plan_note_assumptions(om_plan *plan, const om_rates *rates);

/* Each fails unless the plan is as it says. */
bool om_plan_require_empty_watts(const om_plan *plan, const om_plan_settings *settings,
                                 om_error *error);
bool om_plan_require_valid(const om_plan *plan, om_error *error);

/* A checked plan under one policy, with no gain over random or time. */
om_plan *om_plan_from_solver(om_solver *solver, om_policy policy, bool with_bound, om_error *error);

#endif
