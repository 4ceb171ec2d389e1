/* Scores a placement and lists the rules that it breaks, from the input tables alone: nothing here
 * trusts the solver's classes or totals. */
#ifndef OM_PLACE_CHECK_H
#define OM_PLACE_CHECK_H

#include <oppmap/check.h>

#include "place/layout.h"
#include "place/rule.h"

typedef struct {
    int placed;
    double speed_sum, slowest;
} om_job_audit;

typedef struct {
    const om_cluster *cluster;
    om_plan_summary summary; /* its totals and `value`; not what only the solver knows */
    om_job_audit *jobs;
    double *speeds;    /* of each share of the placement; 0 where it cannot run */
    double *watts;     /* of a node in each group */
    int unknown_empty; /* a machine type with empty nodes whose draw is unknown, or -1 */
    OM_VECTOR(om_violation) violations;
    GStringChunk *texts;
} om_audit;

/* `placement` is over jobs and named nodes, sorted by node. With `floors`, the energy objective's
 * rules apply too. */
void om_check(om_audit *audit, const om_rates *rates, const om_plan_settings *settings,
              const om_layout *placement, const double *floors);
void om_audit_clear(om_audit *audit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_audit, om_audit_clear)

/* Records a violation. `group` gives its nodes and may be NULL; `job` may be -1. */
void om_audit_flag(om_audit *audit, om_rule rule, const om_group *group, int job,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);

/* For om_check: the rules of one group that need no profiles. */
void om_check_fit(om_audit *audit, const om_node_kind *kind, const om_group *group, om_mix mix);

/* The value that the objective judges, from a summary's totals. */
double om_summary_value(const om_plan_summary *summary);

/* How much better a summary's value is than another, as a share of that. */
double om_summary_gain(const om_plan_summary *summary, double other_value);

/* Whether a placement's clock is more than 1% from the nearest that its type has. 0 is no clock. */
static inline bool om_clock_is_off(int given_mhz, int nearest_mhz)
{
    return given_mhz > 0 && nearest_mhz > 0 && 100 * abs(given_mhz - nearest_mhz) > nearest_mhz;
}

/* Looser than the solver's own allowance for rounding, since sums are taken in another order. */
static const double OM_CHECK_TOLERANCE = 1e-9;

#endif
