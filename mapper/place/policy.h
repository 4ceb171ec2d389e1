/* A problem as it looks under one of the mapping paper's scoring policies. */
#ifndef OM_PLACE_POLICY_H
#define OM_PLACE_POLICY_H

#include <oppmap/plan.h>

#include "place/run.h"

typedef struct {
    om_problem problem; /* with the same classes and rules, but the policy's values */
    om_policy policy;
    om_rates *belief;
} om_policy_view;

void om_policy_view_init(om_policy_view *view, const om_problem *problem, om_policy policy,
                         om_objective objective);
void om_policy_view_clear(om_policy_view *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_policy_view, om_policy_view_clear)

/* Decides at random whatever the policy cannot tell apart in a valid layout. */
void om_policy_break_ties(const om_policy_view *view, om_run *run, om_layout *layout);

#endif
