#include "place/price/market.h"

#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* Finite, so that the infinite slowdown of a forbidden pair is always too much. */
static const double ANY_LOAD = 1e100;

enum {
    EARNING,
    COST,
    MOST_LOAD,
    PROMISE,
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
}

void om_market_clear(om_market *market)
{
    g_free(market->earning);
}

void om_slowdowns_clear(om_slowdowns *slowdowns)
{
    g_free(slowdowns->suffered);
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
        double least = ANY_LOAD;
        double most = 0;
        for (size_t j = 0; j < count; j++) {
            double slowdown = row ? row[market->problem->tasks.at[j].shape.app] : INFINITY;
            table->suffered[i * count + j] = table->caused[j * count + i] = slowdown;
            least = MIN(least, slowdown);
            most = slowdown < ANY_LOAD ? MAX(most, slowdown) : most;
        }
        table->least[i] = least;
        table->most[i] = most;
    }
}

static double most_load(const om_market *market, int task_class)
{
    const om_terms *terms = &market->problem->terms;
    double min_speed = market->problem->tasks.at[task_class].shape.min_speed - OM_ROUNDING;
    double least = MAX(terms->least_speed, terms->belief == terms->rates ? min_speed : 0);
    return least > 0 ? believed(market, task_class)->solo / least * (1 + OM_ROUNDING) - 1
                     : ANY_LOAD;
}

void om_market_set_prices(om_market *market, const om_prices *prices)
{
    const om_problem *problem = market->problem;
    const om_setting_rates *truth = &problem->terms.rates->settings[market->setting];
    double watt = prices->ratio + prices->cap;
    double idle_watts = isnan(truth->idle_watts) ? 0 : truth->idle_watts;
    market->base = -watt * (idle_watts - om_problem_node_empty_watts(problem, market->node_class));
    market->best_promise = -INFINITY;
    for (int c = 0; c < market->class_count; c++) {
        const om_task_class *task = &problem->tasks.at[c];
        const om_app_rates *app = believed(market, c);
        bool usable = app->solo > 0 && market->room[c] > 0 &&
                      !(market->useless && market->useless[c]) &&
                      truth->apps[task->shape.app].peak >= task->shape.min_speed - OM_ROUNDING &&
                      app->peak >= problem->terms.least_speed;
        double earning = (prices->value * task->worth + prices->speed[c]) * app->solo;
        if (watt > 0 && usable)
            earning -= watt * (truth->apps[task->shape.app].solo_watts - idle_watts);
        market->earning[c] = earning;
        market->cost[c] = usable ? prices->task[c] : INFINITY;
        market->most_load[c] = most_load(market, c);
        market->promise[c] = (earning > 0 ? earning * app->peak / app->solo : 0) - market->cost[c];
        market->best_promise = MAX(market->best_promise, market->promise[c]);
    }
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
    for (int i = 0; i < draft->size; i++)
        if (draft->shares[i].count >= market->room[draft->shares[i].id])
            profits[draft->shares[i].id] = -INFINITY;
}
