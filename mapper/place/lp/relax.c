#include "place/lp/relax.h"

enum {
    REPAIR_ROUNDS = 4,
    MOST_LOOSE_PROOFS = 2,
    MOST_ROUNDS = 5000
};

static const double SHARE_OF_GAP = 0.1;
static const double NO_SHORTFALL = 1e-7;
static const double MOST_PENALTY = 1e6;
static const double QUICK_PROOF_WORK = 1e8;
static const double FULL_PROOF_WORK = 2e9;

om_relaxation *om_relaxation_new(const om_problem *problem, om_run *run, const om_layout *seeds,
                                 double ratio)
{
    om_relaxation *relaxation = g_new(om_relaxation, 1);
    *relaxation = (om_relaxation){.problem = problem,
                                  .run = run,
                                  .master = om_master_new(problem, run, ratio, -INFINITY),
                                  .pricer = om_pricer_new(problem, &run->deadline),
                                  .profits = g_new0(double, problem->nodes.count),
                                  .linear_bound = INFINITY};
    om_prices_init(&relaxation->prices, problem);
    om_master_add(relaxation->master, seeds);
    return relaxation;
}

void om_relaxation_free(om_relaxation *relaxation)
{
    if (!relaxation)
        return;
    om_master_free(relaxation->master);
    om_pricer_free(relaxation->pricer);
    om_layout_clear(&relaxation->mixes);
    om_prices_clear(&relaxation->prices);
    g_free(relaxation->profits);
    g_free(relaxation);
}

/* How much of the linear objective may be left on the table. */
static double tolerance(const om_relaxation *relaxation)
{
    const om_master *master = relaxation->master;
    if (relaxation->problem->terms.goal == OM_GOAL_COUNT || master->shortfall > NO_SHORTFALL)
        return 1e-4;
    return fabs(master->total.value) * MAX(relaxation->run->gap * SHARE_OF_GAP, 1e-8);
}

/* What the LP could still gain if every node earned `profits`. */
static double surplus(const om_relaxation *relaxation, const double *profits)
{
    double sum = 0;
    for (int k = 0; k < relaxation->problem->nodes.count; k++)
        sum += relaxation->pricer->nodes_left[k] *
               MAX(0, profits[k] - relaxation->master->prices.node[k]);
    return sum;
}

static bool solve_and_guess(om_relaxation *relaxation)
{
    if (!om_master_solve(relaxation->master))
        return false;
    relaxation->is_solved = true;
    om_master_used_mixes(relaxation->master, &relaxation->mixes);
    om_pricer_set_prices(relaxation->pricer, &relaxation->master->prices);
    om_pricer_guess(relaxation->pricer, &relaxation->mixes);
    return true;
}

/* False if what pricing found is not worth another round. */
static bool add_finds(om_relaxation *relaxation)
{
    if (surplus(relaxation, relaxation->pricer->best_profit) <= tolerance(relaxation))
        return false;
    om_pricer_harvest(relaxation->pricer, &relaxation->mixes);
    return om_master_add(relaxation->master, &relaxation->mixes) > 0;
}

static void prove(om_relaxation *relaxation, double work)
{
    int nodes = om_problem_node_count(relaxation->problem);
    double per_node = MAX(0.01 * tolerance(relaxation) / nodes, 1e-12);
    om_prices_copy(&relaxation->prices, relaxation->pricer->prices, relaxation->problem);
    relaxation->is_tight = om_pricer_prove(relaxation->pricer, per_node, work, relaxation->profits);
    relaxation->linear_bound =
        om_prices_bound(&relaxation->prices, relaxation->problem, relaxation->profits);
}

/* False if the LP's ratio is no better than the one that it was solved for. */
static bool raise_ratio(om_relaxation *relaxation)
{
    om_master *master = relaxation->master;
    if (master->shortfall > NO_SHORTFALL || om_master_objective(master) <= tolerance(relaxation))
        return false;
    om_master_set_ratio(master, master->total.value / master->total.watts);
    return true;
}

static bool raise_penalty(om_master *master)
{
    if (master->shortfall <= NO_SHORTFALL || master->penalty >= MOST_PENALTY)
        return false;
    om_master_set_penalty(master, master->penalty * 16);
    return true;
}

static bool places_all(const om_relaxation *relaxation)
{
    const om_master *master = relaxation->master;
    return relaxation->problem->terms.goal == OM_GOAL_COUNT && master->shortfall <= NO_SHORTFALL &&
           master->placed >= om_problem_open_quota(relaxation->problem) - NO_SHORTFALL;
}

void om_relaxation_solve(om_relaxation *relaxation, bool follow_ratio)
{
    int loose_proofs = 0;
    for (int round = 0; round < MOST_ROUNDS && solve_and_guess(relaxation); round++) {
        om_master_prune(relaxation->master);
        bool goes_on = !places_all(relaxation) && add_finds(relaxation);
        if ((follow_ratio && raise_ratio(relaxation)) || goes_on)
            continue;
        prove(relaxation, QUICK_PROOF_WORK);
        loose_proofs += !relaxation->is_tight;
        if (places_all(relaxation) ||
            !((loose_proofs < MOST_LOOSE_PROOFS && add_finds(relaxation)) ||
              raise_penalty(relaxation->master)))
            return;
    }
}

bool om_relaxation_repair(om_relaxation *relaxation)
{
    for (int round = 1; solve_and_guess(relaxation); round++) {
        bool is_short = relaxation->master->shortfall > NO_SHORTFALL;
        if (round >= REPAIR_ROUNDS * (is_short ? 4 : 1) || places_all(relaxation) ||
            !add_finds(relaxation))
            return true;
    }
    return false;
}

void om_relaxation_tighten(om_relaxation *relaxation)
{
    if (relaxation->is_tight || isinf(relaxation->linear_bound))
        return;
    om_pricer_set_prices(relaxation->pricer, &relaxation->prices);
    prove(relaxation, FULL_PROOF_WORK);
}
