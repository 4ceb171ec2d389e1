#include "place/problem.h"

#include <oppmap/limits.h>

void om_problem_clear(om_problem *problem)
{
    g_free(problem->tasks.at);
    g_free(problem->nodes.at);
    g_free(problem->levels.at);
    *problem = (om_problem){0};
}

void om_problem_copy(om_problem *copy, const om_problem *source)
{
    copy->terms = source->terms;
    om_vector_append(copy->tasks, source->tasks);
    om_vector_append(copy->nodes, source->nodes);
    om_vector_append(copy->levels, source->levels);
}

double om_problem_scale_worths(om_problem *problem)
{
    double largest = 0;
    for (int c = 0; c < problem->tasks.count; c++)
        if (problem->tasks.at[c].tasks > 0)
            largest = MAX(largest, problem->tasks.at[c].worth);
    for (int c = 0; c < problem->tasks.count && largest > 0; c++)
        problem->tasks.at[c].worth /= largest;
    return largest > 0 ? largest : 1;
}

void om_problem_count_levels(om_problem *problem, int level_count)
{
    problem->levels.count = 0;
    for (int level = 0; level < level_count; level++)
        om_vector_push(problem->levels, (om_level){0});
    for (int c = 0; c < problem->tasks.count; c++) {
        om_level *level = &problem->levels.at[problem->tasks.at[c].level];
        level->quota = level->tasks += problem->tasks.at[c].tasks;
    }
}

static void list_apps(const om_problem *problem, om_mix mix, om_share *apps)
{
    for (int i = 0; i < mix.size; i++)
        apps[i] = (om_share){problem->tasks.at[mix.shares[i].id].shape.app, mix.shares[i].count};
}

om_rule om_problem_score(const om_problem *problem, om_mix mix, om_score *score, double *speeds)
{
    const om_terms *terms = &problem->terms;
    *score = (om_score){0};
    if (mix.size == 0)
        return OM_RULE_NONE;
    if (om_shares_total(mix.shares, mix.size) > om_problem_machine(problem, mix.node_class)->slots)
        return OM_RULE_SLOTS;

    om_share apps[OM_MAX_SLOTS];
    list_apps(problem, mix, apps);
    double *watts = om_problem_counts_watts(problem) ? &score->watts : NULL;
    if (!om_rates_evaluate(terms->rates, mix.setting, apps, mix.size, speeds, watts))
        return OM_RULE_CANNOT_RUN;
    if (watts)
        *watts -= om_problem_node_empty_watts(problem, mix.node_class);

    double limited[OM_MAX_SLOTS];
    const double *believed = speeds;
    if (terms->belief != terms->rates) {
        om_rates_evaluate(terms->belief, mix.setting, apps, mix.size, limited, NULL);
        believed = limited;
    }
    for (int i = 0; i < mix.size; i++) {
        const om_task_class *task = &problem->tasks.at[mix.shares[i].id];
        if (speeds[i] < task->shape.min_speed - OM_ROUNDING || believed[i] < terms->least_speed)
            return OM_RULE_MIN_SPEED;
        score->value += mix.shares[i].count * task->worth * believed[i];
    }
    if (terms->max_clock_loss < 1 &&
        om_rates_clock_loss(terms->rates, mix.setting, apps, mix.size, speeds) >
            terms->max_clock_loss + OM_ROUNDING)
        return OM_RULE_CLOCK_LOSS;
    return OM_RULE_NONE;
}

int *om_problem_placed(const om_problem *problem, const om_layout *layout)
{
    int *placed = g_new0(int, problem->tasks.count + 1);
    for (int g = 0; g < layout->groups.count; g++) {
        om_mix mix = om_layout_mix(layout, g);
        for (int i = 0; i < mix.size; i++)
            placed[mix.shares[i].id] += layout->groups.at[g].nodes * mix.shares[i].count;
    }
    return placed;
}

double om_problem_slowest(const om_problem *problem, const om_layout *layout)
{
    double slowest = INFINITY;
    for (int g = 0; g < layout->groups.count; g++) {
        om_mix mix = om_layout_mix(layout, g);
        om_share apps[OM_MAX_SLOTS];
        double speeds[OM_MAX_SLOTS];
        list_apps(problem, mix, apps);
        om_rates_evaluate(problem->terms.belief, mix.setting, apps, mix.size, speeds, NULL);
        for (int i = 0; i < mix.size; i++)
            slowest = MIN(slowest, speeds[i]);
    }
    return slowest;
}

double om_problem_peak_speed(const om_problem *problem, const om_task_class *task)
{
    const om_terms *terms = &problem->terms;
    double peak = terms->belief->peak_speed[task->shape.app];
    double true_peak = terms->rates->peak_speed[task->shape.app];
    return true_peak < task->shape.min_speed - OM_ROUNDING || peak < terms->least_speed ? 0 : peak;
}

double om_problem_node_empty_watts(const om_problem *problem, int node_class)
{
    double watts =
        om_machine_empty_watts(om_problem_machine(problem, node_class), problem->terms.power_down);
    return isnan(watts) ? 0 : watts;
}

double om_problem_empty_watts(const om_problem *problem)
{
    double watts = 0;
    for (int k = 0; k < problem->nodes.count; k++)
        watts += problem->nodes.at[k].nodes * om_problem_node_empty_watts(problem, k);
    return watts;
}

int om_problem_node_count(const om_problem *problem)
{
    int nodes = 0;
    for (int k = 0; k < problem->nodes.count; k++)
        nodes += problem->nodes.at[k].nodes;
    return nodes;
}

int om_problem_open_quota(const om_problem *problem)
{
    int quota = 0;
    for (int level = 0; level < problem->levels.count; level++)
        quota += problem->levels.at[level].role == OM_OPEN ? problem->levels.at[level].quota : 0;
    return quota;
}
