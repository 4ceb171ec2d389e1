/* The stages of a solve: pose the problem, admit tasks, then pursue the objective under a
 * policy. */
#ifndef OM_PLACE_SOLVER_H
#define OM_PLACE_SOLVER_H

#include "place/merge.h"
#include "place/pose.h"
#include "place/run.h"

typedef struct {
    const om_input *input;
    om_plan_settings settings;
    om_run run;
    const om_rates *rates;
    struct om_forecast *forecast; /* behind the rates; NULL if they are another's */
    om_posed posed;
    om_merge merge;     /* of the posed problem; its coarse problem has the quotas */
    om_layout admitted; /* a layout of that problem which meets them */
    bool admitted_all_it_can;
} om_solver;

typedef struct {
    om_layout placement; /* over jobs and named nodes */
    double *floors;      /* on each job's sum of speeds, for the energy objective; else NULL */
    int slow_jobs; /* whose floors were lowered, by more than a little, to what they have now */
    bool has_other_reference; /* whether the floors are not from the fastest plan */
    double bound;             /* in the objective's unit */
    bool is_proven; /* whether every step but the one that the bound judges closed its gap */
} om_answer;

void om_answer_clear(om_answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_answer, om_answer_clear)

/* Checks the settings, starts the clock, and admits tasks. */
om_solver *om_solver_new(const om_input *input, const om_plan_settings *settings, om_error *error);

/* The same, for a caller that will set power caps of its own. */
om_solver *om_solver_new_for_caps(const om_input *input, const om_plan_settings *settings,
                                  om_error *error);

/* As om_solver_fork, with other rates, which must outlive it. */
om_solver *om_solver_fork_with(const om_solver *parent, const om_rates *rates,
                               const om_plan_settings *settings, om_pose_options options,
                               double share, om_error *error);

/* One for the same input, posed another way, with `share` of the parent's remaining time. Free it
 * with om_solver_rejoin. */
om_solver *om_solver_fork(const om_solver *parent, const om_plan_settings *settings,
                          om_pose_options options, double share, om_error *error);

/* Tells the parent whether the child was cut short, and frees the child, which may be NULL. */
void om_solver_rejoin(om_solver *parent, om_solver *child);

void om_solver_free(om_solver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_solver, om_solver_free)

/* A copy of the posed problem with the quotas. `jobs` must be zeroed. */
void om_solver_job_problem(const om_solver *solver, om_problem *jobs);

/* `answer` must be zeroed. Under a limited policy the bound takes a second solve, which is skipped
 * unless `with_bound`. */
bool om_solver_answer(om_solver *solver, om_policy policy, bool with_bound, om_answer *answer,
                      om_error *error);

/* Visits random placements that obey the rules: enough for a steady mean, and few if they are
 * large. */
void om_solver_draw(om_solver *solver, void (*visit)(const om_layout *placement, void *context),
                    void *context);

/* What needs watts under these settings, for messages; NULL if nothing does. */
const char *om_settings_watts_purpose(const om_plan_settings *settings);

/* Of the time that is left, for a stage that another follows. */
static const double OM_STAGE_SHARE_OF_TIME = 0.5;

#endif
