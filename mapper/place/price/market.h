/* The model of one node class at one clock, laid out by task class so that the profit of adding
 * each class to a mix is one vectorised pass. This is the solver's hot loop.
 *
 * It follows the pair formula and never underrates a mix that does too. Whatever it proposes is
 * scored again by om_problem_score before it is used. */
#ifndef OM_PLACE_PRICE_MARKET_H
#define OM_PLACE_PRICE_MARKET_H

#include "place/price/prices.h"

/* What the markets of one setting share. */
typedef struct {
    double *suffered;     /* row i: what class i suffers from each class */
    double *caused;       /* row i: what each class suffers from class i */
    double *least, *most; /* that each class can suffer from one allowed co-runner */
    bool *useless;        /* classes that no best mix holds at this clock; may be NULL */
    bool is_surveyed;     /* whether `useless` is known */
} om_slowdowns;

typedef struct {
    const om_problem *problem;
    int node_class, setting;
    int slots, class_count;
    om_slowdowns *slowdowns; /* its tables are filled on first need */
    const int *tasks_left;   /* of each class */
    const double *sizes,
        *memory_gb; /* of each class's tasks; NULL if all take one slot and no memory */
    int *room;      /* how many tasks of each class one mix may hold */
    double *locality;

    /* At the current prices, a mix earns `base`, and each task earning / (1 + its load) - cost. */
    double base;
    double move_charge; /* the part of that which is for residents leaving */
    double *earning;
    double *cost; /* INFINITY for a class that cannot be here */
    double *most_load;
    double *promise; /* the most that a task could add to any mix */
    double best_promise;
    double slot_price; /* where sizes differ, about what a slot has to earn; else 0 */
} om_market;

void om_market_init(om_market *market);
void om_market_clear(om_market *market);
void om_slowdowns_clear(om_slowdowns *slowdowns);

void om_market_set_prices(om_market *market, const om_prices *prices);

/* A bound on the profit of any mix of this many tasks. */
double om_market_first_bound(const om_market *market, int tasks);

/* A mix being put together. */
typedef struct {
    om_share *shares;
    int size, tasks;
} om_draft;

static inline void om_draft_add(om_draft *draft, int task_class, int count)
{
    draft->size = om_shares_add(draft->shares, draft->size, (om_share){task_class, count});
    draft->tasks += count;
}

static inline om_mix om_market_mix(const om_market *market, const om_draft *draft)
{
    return (om_mix){market->node_class, market->setting, draft->size, draft->shares};
}

/* How a draft is to be completed. */
typedef struct {
    int tasks;  /* in the finished mix */
    int sample; /* how many of them the finished draft stands for; 2 or more unless `tasks` is 1 */
    int first;  /* classes before this one are not tried */
} om_reach;

/* Sets profits[c] for each class c from reach.first on; -INFINITY where c cannot be added.
 *
 * If one more task completes the mix, that is its profit with a task of c. Otherwise it is an upper
 * bound in this sense: no completion earns more than the mean of profits[c] over the tasks added.
 * Speed is convex in load, so by Jensen's inequality the harm done by r different co-runners is at
 * least the mean harm done by r copies of each. The same argument bounds a mix by the mean over
 * its samples of a given size, each with its loads stretched to those of a whole mix. */
void om_market_extend(om_market *market, const om_draft *draft, om_reach reach, double *profits);

#endif
