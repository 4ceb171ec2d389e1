/* The pattern model: a variable for how many nodes run each known mix.
 *
 * Every row can be met by an artificial variable at a penalty, so the LP always has a solution. */
#ifndef OM_PLACE_LP_MASTER_H
#define OM_PLACE_LP_MASTER_H

#include "place/lp/lp.h"
#include "place/price/prices.h"
#include "place/run.h"

typedef struct {
    int mix; /* in om_master.pool */
    om_score score;
    double nodes; /* in the last solution */
} om_pattern;

typedef struct {
    const om_problem *problem;
    om_lp *lp;
    om_layout pool; /* every mix that was ever added */
    om_keys pool_index;
    OM_VECTOR(bool) is_active; /* for each of those: whether it is among the patterns now */
    OM_VECTOR(om_pattern) patterns;
    int first_pattern_column;

    om_ints artificials;
    OM_VECTOR(om_share)
    open_slacks; /* each a column, and the tasks that one unit of it stands for */
    double penalty;
    int *floor_row; /* of each task class, or -1 */
    int cap_row, moves_row, cutoff_row, first_rack_row;
    double watt_unit; /* keeps the cap's row near 1 */

    om_prices prices; /* the rest describes the last solution */
    om_score total;
    double placed;    /* in open levels */
    double shortfall; /* the sum of the artificial variables */
} om_master;

/* `cutoff` is a linear objective that every solution must reach, or -INFINITY. */
om_master *om_master_new(const om_problem *problem, om_run *run, double ratio, double cutoff);
void om_master_free(om_master *master);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_master, om_master_free)

/* Adds the mixes that are valid and not there yet, and returns how many. */
int om_master_add(om_master *master, const om_layout *mixes);

/* Once there are many patterns, drops the least promising, which only slow the simplex method. */
void om_master_prune(om_master *master);

void om_master_set_ratio(om_master *master, double ratio);
void om_master_set_penalty(om_master *master, double penalty);

/* Holds a pattern at `least` nodes or more, or at just that many unless it `may_grow`. */
void om_master_hold(om_master *master, int pattern, int least, bool may_grow);

/* False if it was stopped, which leaves the last solution in place. */
bool om_master_solve(om_master *master);

/* Solves in whole nodes and with no artificial variables. Returns a bound on the linear objective
 * over these patterns, and replaces `layout` with the best solution found, if any. */
double om_master_solve_integer(om_master *master, double slack, double work, om_layout *layout);

/* The linear objective of the last solution, without penalties. */
double om_master_objective(const om_master *master);

/* Replaces `mixes` with those that the last solution uses. */
void om_master_used_mixes(const om_master *master, om_layout *mixes);

static inline om_mix om_master_mix(const om_master *master, int pattern)
{
    return om_layout_mix(&master->pool, master->patterns.at[pattern].mix);
}

#endif
