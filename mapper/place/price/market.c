#include "place/price/market.h"

#include "base/clones.h"

#define VECTORISED OM_CLONED_FOR("avx512f", "avx2")

/* Finite, so that the infinite slowdown of a forbidden pair is always too much. */
static const double ANY_LOAD = 1e100;

enum {
    EARNING,
    COST,
    MOST_LOAD,
    PROMISE,
    LOCALITY,
    LOADS,
    ARRAY_COUNT
};

void om_market_init(om_market *market)
{
    size_t count = market->class_count;
    double *block = g_new(double, ARRAY_COUNT *count + 1);
    market->earning = block + EARNING * count;
    market->cost = block + COST * count;
    market->most_load = block + MOST_LOAD * count;
    market->promise = block + PROMISE * count;
    market->locality = block + LOCALITY * count;
    market->room = g_new0(int, count + 1);
    for (int c = 0; c < market->class_count; c++)
        market->locality[c] = om_problem_locality(market->problem, market->node_class,
                                                  om_problem_rules(market->problem, c));
}

void om_market_clear(om_market *market)
{
    g_free(market->earning);
    g_free(market->room);
}

void om_slowdowns_clear(om_slowdowns *slowdowns)
{
    g_free(slowdowns->suffered);
    g_free(slowdowns->useless);
}

static const om_app_rates *believed(const om_market *market, int task_class)
{
    const om_problem *problem = market->problem;
    return &problem->terms.belief->settings[market->setting]
                .apps[problem->tasks.at[task_class].shape.app];
}

static void fill_slowdowns(const om_market *market)
{
    size_t count = market->class_count;
    om_slowdowns *table = market->slowdowns;
    table->suffered = g_new(double, 2 * count * (count + 1));
    table->caused = table->suffered + count * count;
    table->least = table->caused + count * count;
    table->most = table->least + count;
    for (size_t i = 0; i < count; i++) {
        const double *row = believed(market, (int)i)->slowdown;
        const om_rules *rules = om_problem_rules(market->problem, (int)i);
        double least = ANY_LOAD;
        double most = 0;
        for (size_t j = 0; j < count; j++) {
            double slowdown = row ? row[market->problem->tasks.at[j].shape.app] : INFINITY;
            const om_rules *other = om_problem_rules(market->problem, (int)j);
            if (i != j && (rules != other || rules->exclusive) &&
                om_problem_parts(market->problem, rules, other))
                slowdown = INFINITY;
            table->suffered[i * count + j] = table->caused[j * count + i] = slowdown;
            least = MIN(least, slowdown);
            most = slowdown < ANY_LOAD ? MAX(most, slowdown) : most;
        }
        table->least[i] = least;
        table->most[i] = most;
    }
}

static double most_load(const om_market *market, int task_class, double solo)
{
    const om_terms *terms = &market->problem->terms;
    double min_speed = market->problem->tasks.at[task_class].shape.min_speed - OM_ROUNDING;
    double least = MAX(terms->least_speed, terms->belief == terms->rates ? min_speed : 0);
    return least > 0 ? solo / least * (1 + OM_ROUNDING) - 1 : ANY_LOAD;
}

static void price_class(om_market *market, const om_prices *prices, int c, double idle_watts)
{
    const om_problem *problem = market->problem;
    const om_task_class *task = &problem->tasks.at[c];
    const om_app_rates *truth =
        &problem->terms.rates->settings[market->setting].apps[task->shape.app];
    const om_app_rates *app = believed(market, c);
    double locality = problem->terms.ignores_locality ? 1 : market->locality[c];
    double watt = prices->ratio + prices->cap;
    int most = om_problem_most_on_node(problem, market->node_class, c, false);
    market->room[c] = MIN(most, market->tasks_left[c]);
    bool usable = app->solo > 0 && market->room[c] > 0 &&
                  !(market->slowdowns->useless && market->slowdowns->useless[c]) &&
                  truth->peak * market->locality[c] >= task->shape.min_speed - OM_ROUNDING &&
                  app->peak * locality >= problem->terms.least_speed;
    double earning = (prices->value * task->worth + prices->speed[c]) * app->solo * locality;
    if (watt > 0 && usable)
        earning -= watt * (truth->solo_watts - idle_watts);
    market->earning[c] = earning;
    market->cost[c] = usable ? om_prices_of_task(prices, market->node_class, c) : INFINITY;
    market->most_load[c] = most_load(market, c, app->solo * locality);
    market->promise[c] = (earning > 0 ? earning * app->peak / app->solo : 0) - market->cost[c];
}

/* Every resident is charged as leaving, and every task of its class refunded as one that stays.
 * That overrates only the mixes with more of a class than the node has now. */
static void price_moves(om_market *market, const om_prices *prices)
{
    const om_problem *problem = market->problem;
    const om_node_class *node = &problem->nodes.at[market->node_class];
    double price = prices->value * problem->terms.move_cost + prices->move;
    market->move_charge = price * node->fixed_moves;
    for (int r = 0; r < node->resident_count; r++) {
        om_resident resident = problem->residents.at[node->first_resident + r];
        market->move_charge += price * resident.count;
        market->cost[resident.id] -= price;
        market->promise[resident.id] += price;
    }
}

void om_market_set_prices(om_market *market, const om_prices *prices)
{
    const om_problem *problem = market->problem;
    double idle_watts = problem->terms.rates->settings[market->setting].idle_watts;
    idle_watts = isnan(idle_watts) ? 0 : idle_watts;
    for (int c = 0; c < market->class_count; c++)
        price_class(market, prices, c, idle_watts);
    price_moves(market, prices);
    market->base = -market->move_charge -
                   (prices->ratio + prices->cap) *
                       (idle_watts - om_problem_node_empty_watts(problem, market->node_class));
    market->slot_price =
        market->sizes ? MAX(0, prices->node[market->node_class] - market->base) / market->slots : 0;
    market->best_promise = -INFINITY;
    for (int c = 0; c < market->class_count; c++)
        market->best_promise = MAX(market->best_promise, market->promise[c]);
}

double om_market_first_bound(const om_market *market, int tasks)
{
    double best_after_slots = -INFINITY;
    for (int c = 0; c < market->class_count && market->sizes; c++)
        if (market->sizes[c] + tasks - 1 <= market->slots)
            best_after_slots =
                MAX(best_after_slots, market->promise[c] - market->slot_price * market->sizes[c]);
    double by_slots =
        market->sizes ? market->slot_price * market->slots + tasks * best_after_slots : INFINITY;
    return market->base + MIN(tasks * market->best_promise, by_slots);
}

/* The terms of one pass of om_market_extend. */
typedef struct {
    int first, count;
    double floor;   /* under a slowdown: only in a pair may a co-runner help */
    double stretch; /* from a sample's load to a whole mix's */
    double scale;   /* from a sample's profit to a whole mix's */
    double repeat;  /* how many tasks are still to be added */
    double others;  /* how many co-runners a task has in a whole mix */
    bool exact;
} pass;

/* One member of the draft: what it earns beside each newcomer, and what it does to them. */
VECTORISED static void add_member(const pass *terms, const om_market *market, om_share member,
                                  double earning, double load, double *restrict profits,
                                  double *restrict loads)
{
    const double *restrict suffered =
        market->slowdowns->suffered + (size_t)member.id * terms->count;
    const double *restrict caused = market->slowdowns->caused + (size_t)member.id * terms->count;
    double headroom = market->most_load[member.id] - load;
    double copies = member.count;
    double floor = terms->floor;
    double own = 1 + terms->stretch * load;
    double step = terms->stretch * terms->repeat;
    for (int c = terms->first; c < terms->count; c++) {
        double slowdown = MAX(suffered[c], floor);
        double earned = earning / (own + step * slowdown);
        profits[c] += slowdown <= headroom ? earned : -INFINITY;
        loads[c] += copies * MAX(caused[c], floor);
    }
}

/* A task that costs more in watts than it earns gains from being slowed, which breaks convexity.
 * So a bound gives it the worst load that it could have. */
VECTORISED static void add_newcomers(const pass *terms, const om_market *market, double fixed,
                                     const double *restrict loads, double *restrict profits)
{
    const double *restrict earning = market->earning;
    const double *restrict cost = market->cost;
    const double *restrict most_load = market->most_load;
    const double *restrict least = market->slowdowns->least;
    const double *restrict most = market->slowdowns->most;
    pass t = *terms;
    double convex_above = t.exact ? -INFINITY : 0;
    for (int c = t.first; c < t.count; c++) {
        double load = loads[c] + (t.repeat - 1) * MAX(least[c], t.floor);
        double likely = t.stretch * load;
        double worst = t.others * most[c];
        double earned = earning[c] / (1 + (earning[c] >= convex_above ? likely : worst)) - cost[c];
        double profit = market->base + t.scale * (fixed + profits[c] + t.repeat * earned);
        profits[c] = load <= most_load[c] ? profit : -INFINITY;
    }
}

/* Rules out what does not fit. A bound also charges each task for its slots and refunds the node's,
 * or it would fill every place with the largest tasks. */
VECTORISED static void fit_sizes(const pass *terms, const om_market *market, const om_draft *draft,
                                 double *restrict profits)
{
    const double *restrict sizes = market->sizes;
    const double *restrict memory_gb = market->memory_gb;
    double taken = 0;
    double free_gb =
        om_problem_machine(market->problem, market->node_class)->memory_gb * (1 + 2 * OM_ROUNDING);
    for (int i = 0; i < draft->size; i++) {
        taken += draft->shares[i].count * sizes[draft->shares[i].id];
        free_gb -= draft->shares[i].count * memory_gb[draft->shares[i].id];
    }
    double free_slots = market->slots - taken - (terms->others - draft->tasks);
    double price = terms->exact ? 0 : market->slot_price;
    double refund = price * (market->slots - terms->scale * taken);
    double charge = price * terms->scale * terms->repeat;
    for (int c = terms->first; c < terms->count; c++) {
        double profit = profits[c] + refund - charge * sizes[c];
        profits[c] = ((sizes[c] <= free_slots) & (memory_gb[c] <= free_gb)) ? profit : -INFINITY;
    }
}

static double member_load(const om_draft *draft, int member, const double *suffered, double floor)
{
    double load = 0;
    for (int j = 0; j < draft->size; j++) {
        int others = draft->shares[j].count - (j == member);
        if (others > 0)
            load += others * MAX(suffered[draft->shares[j].id], floor);
    }
    return load;
}

static void price_alone(const om_market *market, int first, double *profits)
{
    for (int c = first; c < market->class_count; c++)
        profits[c] = market->most_load[c] >= 0 ? market->base + market->earning[c] - market->cost[c]
                                               : -INFINITY;
}

void om_market_extend(om_market *market, const om_draft *draft, om_reach reach, double *profits)
{
    if (reach.tasks == 1) {
        price_alone(market, reach.first, profits);
        return;
    }
    if (!market->slowdowns->suffered)
        fill_slowdowns(market);

    size_t count = market->class_count;
    pass terms = {.first = reach.first,
                  .count = market->class_count,
                  .floor = reach.tasks == 2 ? -1 : 0,
                  .stretch = (reach.tasks - 1.0) / (reach.sample - 1),
                  .scale = (double)reach.tasks / reach.sample,
                  .repeat = reach.sample - draft->tasks,
                  .others = reach.tasks - 1,
                  .exact = draft->tasks + 1 == reach.tasks};
    double *loads = market->earning + LOADS * count;
    memset(loads + reach.first, 0, (count - reach.first) * sizeof *loads);
    memset(profits + reach.first, 0, (count - reach.first) * sizeof *profits);

    double fixed = 0;
    for (int i = 0; i < draft->size; i++) {
        om_share member = draft->shares[i];
        const double *suffered = market->slowdowns->suffered + member.id * count;
        double load = member_load(draft, i, suffered, terms.floor);
        double earning = member.count * market->earning[member.id];
        if (earning < 0 && !terms.exact) {
            fixed += earning / (1 + terms.others * market->slowdowns->most[member.id]);
            earning = 0;
        }
        fixed -= member.count * market->cost[member.id];
        add_member(&terms, market, member, earning, load, profits, loads);
    }
    add_newcomers(&terms, market, fixed, loads, profits);
    if (market->sizes)
        fit_sizes(&terms, market, draft, profits);
    for (int i = 0; i < draft->size; i++)
        if (draft->shares[i].count >= market->room[draft->shares[i].id])
            profits[draft->shares[i].id] = -INFINITY;
}
