#include "place/lp/branch.h"

enum {
    MOST_NARROWINGS = 6
};

/* For each mix that may be listed. */
static const double LISTING_WORK = 2e4;
static const double BRANCHING_WORK = 250;

static const double MARGIN = 1e-9;

static bool list_near_best(om_relaxation *relaxation, double reach, int most_mixes)
{
    int count = relaxation->problem->nodes.count;
    g_autofree double *thresholds = g_new(double, count);
    for (int k = 0; k < count; k++)
        thresholds[k] = relaxation->profits[k] - reach - MARGIN;
    om_pricer_set_prices(relaxation->pricer, &relaxation->prices);
    return om_pricer_list(relaxation->pricer, thresholds, most_mixes, LISTING_WORK * most_mixes,
                          &relaxation->mixes);
}

double om_branch(om_relaxation *relaxation, double cutoff, double slack, int most_mixes,
                 om_layout *layout)
{
    double bound = relaxation->linear_bound;
    double reach = bound - cutoff;
    om_layout_reset(layout);
    if (reach < -MARGIN)
        return -INFINITY;
    int narrowings = 0;
    while (!list_near_best(relaxation, reach, most_mixes)) {
        if (++narrowings == MOST_NARROWINGS || om_deadline_passed(&relaxation->run->deadline))
            return bound;
        reach /= 4;
    }

    g_autoptr(om_master) master =
        om_master_new(relaxation->problem, relaxation->run, relaxation->prices.ratio, cutoff);
    om_master_add(master, &relaxation->mixes);
    double listed = om_master_solve_integer(master, slack, BRANCHING_WORK * most_mixes, layout);
    double unlisted = narrowings > 0 ? bound - reach : -INFINITY;
    return MIN(bound, MAX(listed, unlisted));
}
