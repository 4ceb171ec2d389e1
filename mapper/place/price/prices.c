#include "place/price/prices.h"

#include <stdlib.h>

void om_prices_init(om_prices *prices, const om_problem *problem)
{
    *prices = (om_prices){.value = problem->terms.goal != OM_GOAL_COUNT,
                          .task = g_new0(double, problem->tasks.count + 1),
                          .speed = g_new0(double, problem->tasks.count + 1),
                          .node = g_new0(double, problem->nodes.count + 1)};
    om_rack_cells_init(&prices->racks, problem);
    prices->rack = g_new0(double, prices->racks.count + 1);
}

void om_prices_copy(om_prices *prices, const om_prices *source, const om_problem *problem)
{
    prices->ratio = source->ratio;
    prices->cap = source->cap;
    prices->move = source->move;
    memcpy(prices->rack, source->rack, source->racks.count * sizeof(double));
    memcpy(prices->task, source->task, problem->tasks.count * sizeof(double));
    memcpy(prices->speed, source->speed, problem->tasks.count * sizeof(double));
    memcpy(prices->node, source->node, problem->nodes.count * sizeof(double));
}

void om_prices_clear(om_prices *prices)
{
    g_free(prices->task);
    g_free(prices->speed);
    g_free(prices->node);
    g_free(prices->rack);
    om_rack_cells_clear(&prices->racks);
}

void om_prices_per_slot(const om_prices *prices, const om_problem *problem, double *per_slot)
{
    const om_cluster *cluster = &problem->terms.rates->input->cluster;
    g_autofree double *slots = g_new0(double, cluster->machines.count);
    for (int k = 0; k < problem->nodes.count; k++) {
        const om_node_class *node = &problem->nodes.at[k];
        double own = (double)node->nodes * om_problem_machine(problem, k)->slots;
        double before =
            slots[node->machine] > 0 ? slots[node->machine] * per_slot[node->machine] : 0;
        if (node->state != OM_UP)
            continue;
        slots[node->machine] += own;
        per_slot[node->machine] = (before + node->nodes * prices->node[k]) / slots[node->machine];
    }
}

double om_prices_profit(const om_prices *prices, om_mix mix, om_score score, const double *speeds)
{
    double profit = prices->value * score.value - (prices->ratio + prices->cap) * score.watts -
                    prices->move * score.moves;
    for (int i = 0; i < mix.size; i++) {
        int c = mix.shares[i].id;
        profit += mix.shares[i].count *
                  (prices->speed[c] * speeds[i] - om_prices_of_task(prices, mix.node_class, c));
    }
    return profit;
}

typedef struct {
    double per_task;
    int task_class;
} choice;

static int compare_choices(const void *a, const void *b)
{
    return OM_COMPARE(((const choice *)b)->per_task, ((const choice *)a)->per_task);
}

double om_best_choice(const om_problem *problem, const double *per_task)
{
    g_autofree choice *choices = g_new(choice, problem->tasks.count + 1);
    int count = 0;
    double sum = 0;
    for (int c = 0; c < problem->tasks.count; c++) {
        const om_level *level = om_problem_level(problem, c);
        if (level->quota == 0 || (level->role != OM_CLOSED && per_task[c] <= 0))
            continue;
        if (level->quota == level->tasks)
            sum += problem->tasks.at[c].tasks * per_task[c];
        else
            choices[count++] = (choice){per_task[c], c};
    }
    qsort(choices, count, sizeof *choices, compare_choices);
    g_autofree int *chosen = g_new0(int, problem->levels.count + 1);
    for (int i = 0; i < count; i++) {
        const om_task_class *task = &problem->tasks.at[choices[i].task_class];
        int tasks = MIN(task->tasks, problem->levels.at[task->level].quota - chosen[task->level]);
        chosen[task->level] += tasks;
        sum += tasks * choices[i].per_task;
    }
    return sum;
}

double om_prices_bound(const om_prices *prices, const om_problem *problem, const double *profits)
{
    double empty_watts = om_problem_empty_watts(problem);
    double bound = prices->move * problem->terms.max_moves - prices->ratio * empty_watts;
    if (prices->cap > 0)
        bound += prices->cap * (problem->terms.power_cap * (1 + OM_ROUNDING) - empty_watts);
    for (int k = 0; k < problem->nodes.count; k++)
        bound += problem->nodes.at[k].nodes * profits[k];

    g_autofree double *per_task = g_new(double, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++) {
        const om_task_class *task = &problem->tasks.at[c];
        per_task[c] = prices->task[c] + (om_problem_level(problem, c)->role == OM_OPEN);
        for (int rack = 0; rack < prices->racks.racks && prices->racks.first[c] >= 0; rack++)
            bound += prices->rack[prices->racks.first[c] + rack] *
                     om_problem_rules(problem, c)->max_per_rack;
        bound -= prices->speed[c] * task->floor * (1 - OM_ROUNDING);
    }
    return bound + om_best_choice(problem, per_task);
}
