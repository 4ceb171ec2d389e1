/* Column generation: the LP over every mix there is, without listing them. */
#ifndef OM_PLACE_LP_RELAX_H
#define OM_PLACE_LP_RELAX_H

#include "place/lp/master.h"
#include "place/price/pricer.h"

typedef struct {
    const om_problem *problem;
    om_run *run;
    om_master *master;
    om_pricer *pricer;
    om_layout mixes; /* scratch */
    bool is_solved;  /* whether the master has had a solution */

    /* The last proof: at `prices`, no mix earns node class k more than profits[k]. */
    om_prices prices;
    double *profits;
    double linear_bound;
    bool is_tight; /* whether that proof needed no relaxation of pricing */
} om_relaxation;

/* Starts from the mixes in `seeds` and, for a ratio goal, from `ratio`. */
om_relaxation *om_relaxation_new(const om_problem *problem, om_run *run, const om_layout *seeds,
                                 double ratio);
void om_relaxation_free(om_relaxation *relaxation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_relaxation, om_relaxation_free)

/* Adds patterns until the LP is optimal to within a small part of the run's gap, and leaves a
 * proof. With `follow_ratio`, the ratio rises with the LP's own (Dinkelbach's iteration). */
void om_relaxation_solve(om_relaxation *relaxation, bool follow_ratio);

/* Solves again after patterns were held, with a few quick rounds of pricing. False if stopped. */
bool om_relaxation_repair(om_relaxation *relaxation);

/* Spends much more work on the last proof, where that was not tight. */
void om_relaxation_tighten(om_relaxation *relaxation);

#endif
