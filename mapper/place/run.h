/* What every step of one solve shares, and what one optimization yields. */
#ifndef OM_PLACE_RUN_H
#define OM_PLACE_RUN_H

#include "base/clock.h"
#include "base/random.h"
#include "place/board.h"

/* Effort is always counted in work, never in time, so a seed gives the same plan on any machine
 * unless the deadline passes. */
typedef struct {
    om_deadline deadline;
    om_random random;
    double gap;
    bool search_only;
    bool glpk_failed;
    double *slot_prices; /* unless NULL, gets the last LP's price of a slot on each machine type */
    bool unproven; /* some step before or after the one that gives the bound left its gap open */
} om_run;

typedef struct {
    om_layout layout;
    double objective;   /* of that layout; -INFINITY if it is not valid */
    double bound;       /* on the objective of every valid layout */
    double gross_bound; /* the same, if moves cost nothing */
} om_outcome;

static inline void om_outcome_clear(om_outcome *outcome)
{
    om_layout_clear(&outcome->layout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_outcome, om_outcome_clear)

/* Keeps the board's layout if it is valid and better. Returns what it breaks. */
om_breaches om_outcome_offer(om_outcome *outcome, om_board *board);

/* Whether `objective` is as near to `bound` as the run asks. */
bool om_run_is_near(const om_run *run, om_goal goal, double objective, double bound);

#endif
