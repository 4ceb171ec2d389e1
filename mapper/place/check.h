/* Scores a placement and lists the rules that it breaks, from the input tables alone: nothing here
 * trusts the solver's classes or totals. */
#ifndef OM_PLACE_CHECK_H
#define OM_PLACE_CHECK_H

#include <oppmap/plan.h>

#include "place/layout.h"

typedef struct {
    int placed;
    double speed_sum, slowest;
} om_job_audit;

typedef struct {
    om_plan_summary summary; /* its totals and `value`; not what only the solver knows */
    om_job_audit *jobs;
    double *speeds;        /* of each share of the placement */
    double *watts;         /* of a node in each group */
    int unknown_empty;     /* a machine type with empty nodes whose draw is unknown, or -1 */
    GPtrArray *violations; /* texts */
} om_audit;

/* `placement` is over jobs and named nodes, sorted by node. With `floors`, the energy objective's
 * rules apply too. */
void om_check(om_audit *audit, const om_rates *rates, const om_plan_settings *settings,
              const om_layout *placement, const double *floors);
void om_audit_clear(om_audit *audit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_audit, om_audit_clear)

/* The value that the objective judges, from a summary's totals. */
double om_summary_value(const om_plan_summary *summary);

#endif
