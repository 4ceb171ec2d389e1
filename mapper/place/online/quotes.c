/* Quoting a task: trying it in the mixes that the LP uses, in place of each member. */
#include <oppmap/limits.h>

#include "place/online/clocking.h"
#include "place/online/market.h"

void om_quotes_add_class(om_quotes *quotes, int app, om_task_terms terms)
{
    om_rules rules = OM_PLAIN_RULES;
    rules.slots = terms.slots;
    rules.memory_gb = terms.memory_gb;
    rules.exclusive = terms.exclusive;
    om_vector_push(quotes->problem.tasks,
                   (om_task_class){.shape = {terms.min_speed, app, quotes->rules.count},
                                   .worth = terms.worth});
    om_vector_push(quotes->rules, rules);
    quotes->problem.terms.rules = quotes->rules.at;
}

om_quotes *om_quotes_new(om_model *model, double power_cap_watts, bool power_down)
{
    om_quotes *quotes = g_new0(om_quotes, 1);
    quotes->model = om_model_hold(model);
    quotes->problem.terms = om_terms_new(model->rates, power_cap_watts, power_down);
    quotes->unit = 1;
    quotes->last_of_app = om_ints_filled(model->rates->app_count, -1);
    return quotes;
}

void om_quotes_free(om_quotes *quotes)
{
    if (!quotes)
        return;
    om_model_release(quotes->model);
    g_free(quotes->demands.at);
    om_problem_clear(&quotes->problem);
    g_free(quotes->rules.at);
    om_layout_clear(&quotes->mixes);
    g_free(quotes->task_prices);
    g_free(quotes->node_prices.at);
    om_keys_clear(&quotes->quoted);
    g_free(quotes->last_of_app);
    g_free(quotes->prices.at);
    g_free(quotes->cells.at);
    g_free(quotes);
}

int om_quotes_market(const om_quotes *quotes, const char *machine)
{
    int id = om_names_find(&quotes->model->input->cluster.machine_names, machine);
    for (int market = 0; market < quotes->problem.nodes.count; market++)
        if (quotes->problem.nodes.at[market].machine == id)
            return market;
    return -1;
}

void om_quotes_add_nodes(om_quotes *quotes, int machine, int nodes)
{
    om_vector_push(quotes->problem.nodes,
                   (om_node_class){.machine = machine, .rack = -1, .setting = -1, .nodes = nodes});
    om_vector_push(quotes->node_prices, 0);
}

void om_quotes_reserve_watts(om_quotes *quotes, double watts)
{
    quotes->problem.terms.power_cap -= watts;
}

void om_quotes_add_demand(om_quotes *quotes, om_demand demand)
{
    om_vector_push(quotes->demands, demand);
}

/* What a mix leaves for each of its tasks of the last class, once all else is paid for. */
static om_rule surplus_of(om_quotes *quotes, om_mix mix, double *surplus)
{
    quotes->work_left -= (mix.size + 4) * (mix.size + 4);
    om_clocking clocking;
    om_rule rule = om_clocking_choose(
        &quotes->problem, mix, (om_clock_aim){quotes->watt_price, INFINITY, false}, &clocking);
    if (rule)
        return rule;
    double left = clocking.profit - quotes->node_prices.at[mix.node_class];
    for (int i = 0; i < mix.size - 1; i++)
        left -= mix.shares[i].count * quotes->task_prices[mix.shares[i].id];
    *surplus = MAX(*surplus, left / mix.shares[mix.size - 1].count);
    return OM_RULE_NONE;
}

/* Tries the last class beside a mix, and then in place of each member, with as many others taken
 * out as it needs the room of. */
static void try_in_mix(om_quotes *quotes, om_mix used, double *surplus)
{
    om_share shares[OM_MAX_SLOTS + 1];
    for (int first = -1; first < used.size; first++) {
        memcpy(shares, used.shares, used.size * sizeof *shares);
        shares[used.size] = (om_share){quotes->problem.tasks.count - 1, 1};
        om_mix mix = {used.node_class, used.setting, used.size + 1, shares};
        for (om_rule rule = OM_RULE_SLOTS; rule == OM_RULE_SLOTS || rule == OM_RULE_MEMORY;) {
            if (first >= 0)
                mix.size = om_shares_add(shares, mix.size,
                                         (om_share){shares[first % (mix.size - 1)].id, -1});
            rule = surplus_of(quotes, mix, surplus);
            if (first < 0 || mix.size == 1)
                break;
        }
    }
}

/* Fills in each market's cell, and returns the price: the most that any market leaves the task. */
static double quote_last_class(om_quotes *quotes, om_quote_cell *cells)
{
    const om_problem *problem = &quotes->problem;
    int last = problem->tasks.count - 1;
    for (int k = 0; k < problem->nodes.count; k++) {
        double alone = -INFINITY;
        surplus_of(quotes, (om_mix){k, 0, 1, &(om_share){last, 1}}, &alone);
        cells[k] = (om_quote_cell){.affinity = alone, .slot_gain = alone};
        om_share filling = {last, om_problem_most_on_node(problem, k, last, true)};
        if (filling.count > 1 && om_problem_rules(problem, last)->exclusive)
            surplus_of(quotes, (om_mix){k, 0, 1, &filling}, &cells[k].affinity);
    }
    for (int g = 0; g < quotes->mixes.groups.count; g++) {
        om_mix used = om_layout_mix(&quotes->mixes, g);
        try_in_mix(quotes, used, &cells[used.node_class].affinity);
    }

    double price = -INFINITY;
    for (int k = 0; k < problem->nodes.count; k++)
        price = MAX(price, cells[k].affinity);
    for (int k = 0; k < problem->nodes.count; k++) {
        int free_slots =
            om_problem_machine(problem, k)->slots - om_problem_rules(problem, last)->slots;
        double best = cells[k].affinity;
        double alone = cells[k].slot_gain;
        cells[k].affinity = isfinite(best) ? best - price : 0;
        cells[k].slot_gain = isfinite(alone) && free_slots > 0 ? (best - alone) / free_slots : 0;
    }
    return price;
}

typedef struct {
    om_task_terms terms;
    gint64 app;
} quote_key;

/* Once the work is spent, a task is taken to be like the last of its app that was quoted. */
int om_quotes_task(om_quotes *quotes, const char *app, om_task_terms terms)
{
    quote_key key = {terms, om_names_find(&quotes->model->input->cluster.app_names, app)};
    int quote = om_keys_add(&quotes->quoted, &key, sizeof key);
    if (quote < quotes->prices.count)
        return quote;

    int markets = quotes->problem.nodes.count;
    om_quote_cell *cells = om_vector_extend(quotes->cells, markets);
    memset(cells, 0, markets * sizeof *cells);
    int like = key.app < 0 ? -1 : quotes->last_of_app[key.app];
    double price = -INFINITY;
    if (key.app >= 0 && quotes->work_left > 0) {
        om_quotes_add_class(quotes, (int)key.app, terms);
        price = quote_last_class(quotes, cells);
        quotes->problem.tasks.count--;
        quotes->rules.count--;
        quotes->last_of_app[key.app] = quote;
    } else if (like >= 0) {
        memcpy(cells, quotes->cells.at + like * markets, markets * sizeof *cells);
        price = quotes->prices.at[like] + terms.worth -
                ((const quote_key *)om_keys_get(&quotes->quoted, like))->terms.worth;
    }
    om_vector_push(quotes->prices, isfinite(price) ? price : terms.worth);
    return quote;
}

double om_quotes_unit(const om_quotes *quotes)
{
    return quotes->unit;
}

double om_quotes_watt_price(const om_quotes *quotes)
{
    return quotes->watt_price;
}

static const om_quote_cell *cell_of(const om_quotes *quotes, int market, int quote)
{
    return &quotes->cells.at[quote * quotes->problem.nodes.count + market];
}

double om_quotes_affinity(const om_quotes *quotes, int market, int quote)
{
    return market < 0 ? 0 : cell_of(quotes, market, quote)->affinity;
}

/* A free slot on an empty node earns its part of the node's price, and each task changes that as it
 * would alone. This is exact for two slots, and wherever all pairs slow each other alike. */
double om_quotes_potential(const om_quotes *quotes, int market, double profit,
                           const om_share *tasks, int count, int free_slots)
{
    for (int i = 0; i < count; i++)
        profit -= tasks[i].count * quotes->prices.at[tasks[i].id];
    if (market < 0)
        return profit;
    double node_price = quotes->node_prices.at[market];
    double usual_gain = node_price / om_problem_machine(&quotes->problem, market)->slots;
    double gain = usual_gain;
    for (int i = 0; i < count; i++)
        gain += tasks[i].count * (cell_of(quotes, market, tasks[i].id)->slot_gain - usual_gain);
    return profit - node_price + free_slots * MAX(gain, 0);
}
