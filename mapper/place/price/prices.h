/* Prices on tasks, speeds, watts and nodes: the LP's duals. Any prices at all give a bound. */
#ifndef OM_PLACE_PRICE_PRICES_H
#define OM_PLACE_PRICE_PRICES_H

#include "place/racks.h"
#include "place/score.h"

/* They go with a linear objective: value x `value`, less watts x `ratio`, plus the tasks placed in
 * open levels. */
typedef struct {
    double value;
    double ratio;
    double cap;  /* of a watt under the cap; 0 or more */
    double move; /* of a move under the limit; 0 or more */
    om_rack_cells racks;
    double *rack;  /* of a place in each of those cells; 0 or more */
    double *task;  /* of one task of each class */
    double *speed; /* paid for each unit of speed that a class gets; 0 or more */
    double *node;  /* of one node of each class */
} om_prices;

void om_prices_init(om_prices *prices, const om_problem *problem);
void om_prices_copy(om_prices *prices, const om_prices *source, const om_problem *problem);
void om_prices_clear(om_prices *prices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_prices, om_prices_clear)

/* Of one task of a class on a node class. */
static inline double om_prices_of_task(const om_prices *prices, int node_class, int task_class)
{
    int cell = om_rack_cell(&prices->racks, node_class, task_class);
    return prices->task[task_class] + (cell < 0 ? 0 : prices->rack[cell]);
}

/* Sets the mean price of a slot on each machine type that has nodes in the problem. */
void om_prices_per_slot(const om_prices *prices, const om_problem *problem, double *per_slot);

/* What a scored mix earns a node at these prices, before paying for the node. */
double om_prices_profit(const om_prices *prices, om_mix mix, om_score score, const double *speeds);

/* The Lagrangian bound on the linear objective, given that no mix, empty or not, earns a node of
 * class k more than profits[k]. It rests on nothing else, so no fault in the LP can make it
 * false. */
double om_prices_bound(const om_prices *prices, const om_problem *problem, const double *profits);

/* The largest sum of `per_task[c]` over any choice of tasks that keeps to the quotas. */
double om_best_choice(const om_problem *problem, const double *per_task);

#endif
