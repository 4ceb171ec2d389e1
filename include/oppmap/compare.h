/* What each scoring policy gains over random placement, in total and for each app. */
#ifndef OPPMAP_COMPARE_H
#define OPPMAP_COMPARE_H

#include <oppmap/plan.h>

enum {
    OM_POLICY_COUNT = OM_POLICY_RANDOM + 1
};

typedef struct {
    const char *app;
    int tasks;
    double opportunity_factor;
    double random_speed;           /* the mean speed of its tasks when placed at random */
    double gain[OM_POLICY_RANDOM]; /* in that mean, under each policy */
} om_compare_app;

typedef struct {
    /* By policy. That of `random` is a mean over many placements, and only that of `mcs` has a
     * status, bound and gap. */
    om_plan_summary policies[OM_POLICY_COUNT];
    const om_compare_app *apps; /* those that jobs run, the highest opportunity factor first */
    int app_count;
    bool was_cut_short; /* by the time limit or the caller */
} om_comparison;

/* The policies share the time limit, and settings->policy is not used. Returns NULL and fills
 * `error` on failure. */
om_comparison *om_compare(const om_input *input, const om_plan_settings *settings, om_error *error);

/* Takes NULL. */
void om_comparison_free(om_comparison *comparison);

#endif
