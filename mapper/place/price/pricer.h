/* Pricing: finding the mixes that earn a node more than it costs, or proving that there are
 * none. */
#ifndef OM_PLACE_PRICE_PRICER_H
#define OM_PLACE_PRICE_PRICER_H

#include "base/buckets.h"
#include "base/clock.h"
#include "place/price/market.h"

/* The best mix found so far for one node class that holds one task class. */
typedef struct {
    double surplus; /* its profit less the node's price; 0 if there is none */
    int group;      /* in om_pricer.found */
} om_find;

typedef struct {
    const om_problem *problem;
    om_deadline *deadline;
    int *tasks_left; /* of each class; a dive lowers these */
    int *nodes_left;

    OM_VECTOR(om_market) markets; /* by node class, then from the top clock down */
    int *first_market;
    om_slowdowns *slowdowns; /* of each setting */
    om_buckets classes_by_app;
    double *sizes, *memory_gb; /* for the markets */

    const om_prices *prices;
    om_layout found;
    om_find *finds;      /* by node class, then task class */
    double *best_profit; /* found for each node class, the empty mix included */
} om_pricer;

/* Whether the pricer's tables for this problem would fit in reasonable memory. */
bool om_pricer_fits(const om_problem *problem);

om_pricer *om_pricer_new(const om_problem *problem, om_deadline *deadline);
void om_pricer_free(om_pricer *pricer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_pricer, om_pricer_free)

/* Starts a round, and forgets the last one's finds. `prices` must last through the round. */
void om_pricer_set_prices(om_pricer *pricer, const om_prices *prices);

/* Quick search, from scratch and from the mixes in `seeds`. It proves nothing. */
void om_pricer_guess(om_pricer *pricer, const om_layout *seeds);

/* Sets profits[k] to a profit that no mix on node class k exceeds. Where `work` (in class
 * evaluations) suffices it is within `tolerance` of the best, or of the node's price, and the
 * result is true. Mixes met on the way count as found. */
bool om_pricer_prove(om_pricer *pricer, double tolerance, double work, double *profits);

/* Lists every mix that earns node class k at least thresholds[k]. False if there are more than
 * `most`, or `work` does not suffice. */
bool om_pricer_list(om_pricer *pricer, const double *thresholds, int most, double work,
                    om_layout *mixes);

/* Replaces `mixes` with a varied choice of the round's best finds. */
void om_pricer_harvest(const om_pricer *pricer, om_layout *mixes);

/* For the searches. Scores a mix exactly, keeps it if it is among the best, and returns its profit,
 * or -INFINITY if it breaks a rule. */
double om_pricer_offer(om_pricer *pricer, om_mix mix);

static inline om_find *om_pricer_find(const om_pricer *pricer, int node_class, int task_class)
{
    return &pricer->finds[(size_t)node_class * pricer->problem->tasks.count + task_class];
}

#endif
