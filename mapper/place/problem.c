#include "place/problem.h"

#include <oppmap/limits.h>

void om_problem_clear(om_problem *problem)
{
    g_free(problem->tasks.at);
    g_free(problem->nodes.at);
    g_free(problem->levels.at);
    g_free(problem->residents.at);
    *problem = (om_problem){0};
}

void om_problem_copy(om_problem *copy, const om_problem *source)
{
    copy->terms = source->terms;
    om_vector_append(copy->tasks, source->tasks);
    om_vector_append(copy->nodes, source->nodes);
    om_vector_append(copy->levels, source->levels);
    om_vector_append(copy->residents, source->residents);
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

om_mix om_problem_residents(const om_problem *problem, int node_class, om_share *shares)
{
    const om_node_class *node = &problem->nodes.at[node_class];
    for (int r = 0; r < node->resident_count; r++) {
        om_resident resident = problem->residents.at[node->first_resident + r];
        shares[r] = (om_share){resident.id, resident.count};
    }
    return (om_mix){node_class, node->setting, node->resident_count, shares};
}

void om_problem_current(const om_problem *problem, om_layout *layout)
{
    om_share shares[OM_MAX_SLOTS];
    om_layout_reset(layout);
    for (int k = 0; k < problem->nodes.count; k++)
        if (problem->nodes.at[k].resident_count > 0)
            om_layout_add(layout, om_problem_residents(problem, k, shares),
                          problem->nodes.at[k].nodes);
}

double om_problem_newcomers(const om_problem *problem)
{
    double tasks = 0;
    for (int c = 0; c < problem->tasks.count; c++)
        tasks += problem->tasks.at[c].tasks;
    for (int k = 0; k < problem->nodes.count; k++) {
        const om_node_class *node = &problem->nodes.at[k];
        for (int r = node->first_resident; r < node->first_resident + node->resident_count; r++)
            tasks -= (double)node->nodes * problem->residents.at[r].count;
    }
    return MAX(tasks, 0);
}

double om_problem_most_moves(const om_problem *problem)
{
    double moves = 0;
    for (int k = 0; k < problem->nodes.count; k++) {
        const om_node_class *node = &problem->nodes.at[k];
        moves += node->nodes * node->fixed_moves;
        for (int r = node->first_resident; r < node->first_resident + node->resident_count; r++)
            moves += (double)node->nodes *
                     (problem->residents.at[r].count - problem->residents.at[r].pinned);
    }
    return MIN(moves, problem->terms.max_moves);
}

double om_problem_peak_speed(const om_problem *problem, const om_task_class *task)
{
    const om_terms *terms = &problem->terms;
    double peak = terms->belief->peak_speed[task->shape.app];
    double true_peak = terms->rates->peak_speed[task->shape.app];
    double sure_peak = om_rates_for_floors(terms->rates)->peak_speed[task->shape.app];
    bool is_too_slow = true_peak < task->shape.min_speed - OM_ROUNDING ||
                       sure_peak < om_task_class_promise(task) - OM_ROUNDING;
    return is_too_slow || peak < terms->least_speed ? 0 : peak;
}

double om_problem_node_empty_watts(const om_problem *problem, int node_class)
{
    double watts =
        om_machine_empty_watts(om_problem_machine(problem, node_class),
                               problem->nodes.at[node_class].state, problem->terms.power_down);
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

int om_problem_total_quota(const om_problem *problem)
{
    int total = 0;
    for (int l = 0; l < problem->levels.count; l++)
        total += problem->levels.at[l].quota;
    return total;
}

int om_problem_open_quota(const om_problem *problem)
{
    int quota = 0;
    for (int level = 0; level < problem->levels.count; level++)
        quota += problem->levels.at[level].role == OM_OPEN ? problem->levels.at[level].quota : 0;
    return quota;
}
