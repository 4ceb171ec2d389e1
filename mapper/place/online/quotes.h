/* What tasks and free slots are worth on each machine type, by the prices of one solve of the LP.
 *
 * The LP sees apps, sizes, floors and the power cap. It does not see labels, racks or locality,
 * which the placer keeps when it decides. */
#ifndef OM_PLACE_ONLINE_QUOTES_H
#define OM_PLACE_ONLINE_QUOTES_H

#include "base/clock.h"
#include "place/rule.h"
#include "profile/model.h"

typedef struct om_quotes om_quotes;

/* All that a task's price depends on. It has no padding, so that its bytes can be a key. */
typedef struct {
    double worth, min_speed, memory_gb;
    int slots;
    gboolean exclusive;
} om_task_terms;

/* The jobs whose tasks are alike. */
typedef struct {
    om_task_terms terms;
    int app; /* in the model */
    double priority;
    double weight; /* of all those jobs together */
    double tasks;
} om_demand;

/* Holds the model. Until they are solved, every task has its worth for a price. */
om_quotes *om_quotes_new(om_model *model, double power_cap_watts, bool power_down);

/* Takes NULL. */
void om_quotes_free(om_quotes *quotes);

/* Once for each machine type that has nodes up. */
void om_quotes_add_nodes(om_quotes *quotes, int machine, int nodes);
void om_quotes_add_demand(om_quotes *quotes, om_demand demand);

/* Takes what other nodes draw off the cap. */
void om_quotes_reserve_watts(om_quotes *quotes, double watts);

/* Any one thread may do this. It touches nothing else that changes. */
void om_quotes_solve(om_quotes *quotes, om_deadline deadline);

/* By name, since the placer's model may be newer than theirs. */

/* A machine type's market, or -1 if it had no nodes. */
int om_quotes_market(const om_quotes *quotes, const char *machine);

/* The quote for a kind of task, which need not have been in the solve. */
int om_quotes_task(om_quotes *quotes, const char *app, om_task_terms terms);

/* The worth of an average task. */
double om_quotes_unit(const om_quotes *quotes);
double om_quotes_watt_price(const om_quotes *quotes);

/* The reduced cost of the best mix with such a task in a market: 0 where it belongs, and else
 * less. */
double om_quotes_affinity(const om_quotes *quotes, int market, int quote);

/* The reduced cost that a node could reach by filling its free slots well. `profit` is its value
 * less the price of its watts, and the ids of `tasks` are quotes. */
double om_quotes_potential(const om_quotes *quotes, int market, double profit,
                           const om_share *tasks, int count, int free_slots);

#endif
