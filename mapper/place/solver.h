/* The stages of a solve: pose the problem, admit tasks, then pursue the objective under a policy.
 */
#ifndef OM_PLACE_SOLVER_H
#define OM_PLACE_SOLVER_H

#include <oppmap/plan.h>

#include "place/merge.h"
#include "place/run.h"

typedef struct {
    const om_input *input;
    om_plan_settings settings;
    om_run run;
    om_rates *rates;
    om_problem jobs;
    double worth_unit;
    om_merge merge;     /* of `jobs`; its coarse problem has the quotas */
    om_layout admitted; /* a layout of that problem which meets them */
    bool admitted_all_it_can;
} om_solver;

typedef struct {
    om_layout placement; /* over jobs and named nodes */
    double *floors;      /* on each job's sum of speeds, for the energy objective; else NULL */
    double bound;        /* in the objective's unit */
    bool is_proven;      /* whether every step but the one that the bound judges closed its gap */
} om_answer;

void om_answer_clear(om_answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_answer, om_answer_clear)

/* Checks the settings, starts the clock, and admits tasks. */
om_solver *om_solver_new(const om_input *input, const om_plan_settings *settings, om_error *error);
void om_solver_free(om_solver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_solver, om_solver_free)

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

#endif
