/* The inside of an om_quotes. */
#ifndef OM_PLACE_ONLINE_MARKET_H
#define OM_PLACE_ONLINE_MARKET_H

#include "place/online/quotes.h"
#include "place/problem.h"

/* One kind of task on one machine type. */
typedef struct {
    double affinity;
    double slot_gain; /* what each free slot beside it can still earn */
} om_quote_cell;

struct om_quotes {
    om_model *model;
    OM_VECTOR(om_demand) demands;

    /* A node class for each market. Once it is solved, the LP's task classes, and after them
     * that of the task being quoted. Worths and prices are in the objective's unit. */
    om_problem problem;
    OM_VECTOR(om_rules) rules;
    om_layout mixes;     /* that the LP uses */
    double *task_prices; /* of its classes */
    om_doubles node_prices;
    double watt_price;
    double unit;

    double work_left; /* for quoting, in pairs of tasks to look at */
    om_keys quoted;
    int *last_of_app;               /* the quote that was last worked out for each, or -1 */
    om_doubles prices;              /* of each quote */
    OM_VECTOR(om_quote_cell) cells; /* by quote, then market */
};

/* Adds a class of no tasks yet, with rules of its own. */
void om_quotes_add_class(om_quotes *quotes, int app, om_task_terms terms);

#endif
