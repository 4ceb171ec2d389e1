#include "place/price/pricer.h"

#include <oppmap/limits.h>
#include <stdlib.h>

#include "place/price/useless.h"

static const double MOST_TABLE_BYTES = 1.5e9;
static const double LEAST_SURPLUS = 1e-9;

bool om_pricer_fits(const om_problem *problem)
{
    double classes = problem->tasks.count;
    double doubles = 0;
    g_autofree bool *has_tables = g_new0(bool, problem->terms.rates->input->cluster.machines.count);
    for (int k = 0; k < problem->nodes.count; k++) {
        om_clocks clocks = om_problem_clocks(problem, k);
        bool *shared = &has_tables[problem->nodes.at[k].machine];
        bool needs_tables = om_problem_machine(problem, k)->slots > 1 && !*shared;
        *shared |= clocks.top < clocks.end;
        doubles += (clocks.end - clocks.top) * classes * (needs_tables ? 2 * classes + 8 : 8);
    }
    return doubles * sizeof(double) <= MOST_TABLE_BYTES;
}

static void add_markets(om_pricer *pricer, int node_class)
{
    const om_problem *problem = pricer->problem;
    om_clocks clocks = om_problem_clocks(problem, node_class);
    for (int setting = clocks.top; setting < clocks.end; setting++) {
        om_slowdowns *shared = &pricer->slowdowns[setting];
        if (!shared->is_surveyed)
            shared->useless = om_useless_classes(problem, node_class, setting);
        shared->is_surveyed = true;
        om_market market = {.problem = problem,
                            .node_class = node_class,
                            .setting = setting,
                            .slots = om_problem_machine(problem, node_class)->slots,
                            .class_count = problem->tasks.count,
                            .slowdowns = shared,
                            .tasks_left = pricer->tasks_left,
                            .sizes = pricer->sizes,
                            .memory_gb = pricer->memory_gb};
        om_market_init(&market);
        om_vector_push(pricer->markets, market);
    }
    pricer->first_market[node_class + 1] = pricer->markets.count;
}

static void list_classes(om_pricer *pricer)
{
    const om_problem *problem = pricer->problem;
    int count = problem->tasks.count;
    bool has_sizes = false;
    pricer->tasks_left = g_new0(int, count + 1);
    for (int c = 0; c < count; c++) {
        pricer->tasks_left[c] = problem->tasks.at[c].tasks;
        om_buckets_put(&pricer->classes_by_app, problem->tasks.at[c].shape.app, c);
        has_sizes |=
            om_problem_rules(problem, c)->slots > 1 || om_problem_rules(problem, c)->memory_gb > 0;
    }
    om_buckets_sort(&pricer->classes_by_app, problem->terms.rates->app_count);
    if (!has_sizes)
        return;
    pricer->sizes = g_new0(double, count);
    pricer->memory_gb = g_new0(double, count);
    for (int c = 0; c < count; c++) {
        pricer->sizes[c] = om_problem_rules(problem, c)->slots;
        pricer->memory_gb[c] = om_problem_rules(problem, c)->memory_gb;
    }
}

static int setting_count(const om_problem *problem)
{
    return problem->terms.rates->input->profile.settings.count;
}

om_pricer *om_pricer_new(const om_problem *problem, om_deadline *deadline)
{
    om_pricer *pricer = g_new0(om_pricer, 1);
    pricer->problem = problem;
    pricer->deadline = deadline;
    list_classes(pricer);
    pricer->nodes_left = g_new(int, problem->nodes.count);
    pricer->slowdowns = g_new0(om_slowdowns, setting_count(problem));
    pricer->first_market = g_new0(int, problem->nodes.count + 1);
    for (int k = 0; k < problem->nodes.count; k++) {
        pricer->nodes_left[k] = problem->nodes.at[k].nodes;
        add_markets(pricer, k);
    }
    pricer->finds = g_new(om_find, (size_t)problem->nodes.count * problem->tasks.count + 1);
    pricer->best_profit = g_new(double, problem->nodes.count);
    return pricer;
}

void om_pricer_free(om_pricer *pricer)
{
    if (!pricer)
        return;
    for (int m = 0; m < pricer->markets.count; m++)
        om_market_clear(&pricer->markets.at[m]);
    for (int setting = 0; setting < setting_count(pricer->problem); setting++)
        om_slowdowns_clear(&pricer->slowdowns[setting]);
    g_free(pricer->markets.at);
    g_free(pricer->first_market);
    g_free(pricer->slowdowns);
    g_free(pricer->tasks_left);
    g_free(pricer->nodes_left);
    om_buckets_clear(&pricer->classes_by_app);
    g_free(pricer->sizes);
    g_free(pricer->memory_gb);
    om_layout_clear(&pricer->found);
    g_free(pricer->finds);
    g_free(pricer->best_profit);
    g_free(pricer);
}

void om_pricer_set_prices(om_pricer *pricer, const om_prices *prices)
{
    const om_problem *problem = pricer->problem;
    pricer->prices = prices;
    om_layout_reset(&pricer->found);
    memset(pricer->finds, 0, (size_t)problem->nodes.count * problem->tasks.count * sizeof(om_find));
    for (int k = 0; k < problem->nodes.count; k++) {
        pricer->best_profit[k] = -INFINITY;
        om_pricer_offer(pricer, (om_mix){.node_class = k});
    }
    for (int m = 0; m < pricer->markets.count; m++)
        om_market_set_prices(&pricer->markets.at[m], prices);
}

double om_pricer_offer(om_pricer *pricer, om_mix mix)
{
    om_score score;
    double speeds[OM_MAX_SLOTS];
    if (om_problem_score(pricer->problem, mix, &score, speeds) ||
        score.moves > pricer->problem->terms.max_moves)
        return -INFINITY;
    double profit = om_prices_profit(pricer->prices, mix, score, speeds);
    double surplus = profit - pricer->prices->node[mix.node_class];
    pricer->best_profit[mix.node_class] = MAX(pricer->best_profit[mix.node_class], profit);
    int group = -1;
    for (int i = 0; i < mix.size && surplus > LEAST_SURPLUS; i++) {
        om_find *find = om_pricer_find(pricer, mix.node_class, mix.shares[i].id);
        if (surplus <= find->surplus)
            continue;
        if (group < 0)
            group = om_layout_add(&pricer->found, mix, 1);
        *find = (om_find){surplus, group};
    }
    return profit;
}

static int compare_finds(const void *a, const void *b)
{
    const om_find *x = a;
    const om_find *y = b;
    return x->surplus != y->surplus ? OM_COMPARE(y->surplus, x->surplus)
                                    : OM_COMPARE(x->group, y->group);
}

static void take(const om_pricer *pricer, om_find find, bool *taken, om_layout *mixes)
{
    if (find.surplus > 0 && !taken[find.group]) {
        taken[find.group] = true;
        om_layout_add(mixes, om_layout_mix(&pricer->found, find.group), 1);
    }
}

/* The best mix for each task class, and a fair number for each node class: the best of all would
 * crowd onto whichever node class is too cheap this round. */
void om_pricer_harvest(const om_pricer *pricer, om_layout *mixes)
{
    int class_count = pricer->problem->tasks.count;
    int node_classes = pricer->problem->nodes.count;
    g_autofree bool *taken = g_new0(bool, pricer->found.groups.count + 1);
    g_autofree om_find *ranked = g_new(om_find, class_count + 1);
    om_layout_reset(mixes);
    for (int c = 0; c < class_count; c++) {
        om_find best = {0};
        for (int k = 0; k < node_classes; k++)
            if (om_pricer_find(pricer, k, c)->surplus > best.surplus)
                best = *om_pricer_find(pricer, k, c);
        take(pricer, best, taken, mixes);
    }
    for (int k = 0; k < node_classes; k++) {
        int count = 0;
        for (int c = 0; c < class_count; c++)
            if (om_pricer_find(pricer, k, c)->surplus > 0)
                ranked[count++] = *om_pricer_find(pricer, k, c);
        qsort(ranked, count, sizeof *ranked, compare_finds);
        for (int i = 0; i < MIN(count, class_count / node_classes + 1); i++)
            take(pricer, ranked[i], taken, mixes);
    }
}
