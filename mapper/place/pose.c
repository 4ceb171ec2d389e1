#include "place/pose.h"

#include <stdlib.h>

double om_pose(om_problem *problem, const om_rates *rates, const om_plan_settings *settings)
{
    const om_cluster *cluster = &rates->input->cluster;
    *problem = (om_problem){.terms = {.rates = rates,
                                      .belief = rates,
                                      .goal = OM_GOAL_VALUE,
                                      .power_cap = settings->power_cap_watts,
                                      .power_down = settings->power_down,
                                      .max_clock_loss = 1}};
    for (int r = 0; r < cluster->node_ranges.count; r++) {
        const om_node_range *range = &cluster->node_ranges.at[r];
        om_vector_push(problem->nodes, (om_node_class){range->machine, range->node_count});
    }
    om_task_class *tasks = om_vector_extend(problem->tasks, cluster->jobs.count);
    for (int j = 0; j < cluster->jobs.count; j++) {
        const om_job *job = &cluster->jobs.at[j];
        double unit = settings->objective == OM_OBJECTIVE_IPS ? rates->best_rate[job->app] : 1;
        tasks[j] = (om_task_class){.shape = {.app = job->app, .min_speed = job->min_speed},
                                   .worth = job->weight * unit};
        tasks[j].tasks = om_problem_peak_speed(problem, &tasks[j]) > 0 ? job->tasks : 0;
    }
    om_problem_count_levels(problem, 1);
    return om_problem_scale_worths(problem);
}

bool om_pose_priorities(om_problem *problem)
{
    const om_cluster *cluster = &problem->terms.rates->input->cluster;
    g_autofree double *priorities = g_new(double, cluster->jobs.count + 1);
    for (int j = 0; j < cluster->jobs.count; j++)
        priorities[j] = cluster->jobs.at[j].priority;
    qsort(priorities, cluster->jobs.count, sizeof *priorities, om_compare_falling);
    int count = 0;
    for (int j = 0; j < cluster->jobs.count; j++)
        if (count == 0 || priorities[j] != priorities[count - 1])
            priorities[count++] = priorities[j];
    if (count <= 1)
        return false;

    for (int j = 0; j < cluster->jobs.count; j++) {
        const double *found = bsearch(&cluster->jobs.at[j].priority, priorities, count,
                                      sizeof *priorities, om_compare_falling);
        problem->tasks.at[j].level = (int)(found - priorities);
    }
    om_problem_count_levels(problem, count);
    return true;
}

void om_pose_name_nodes(const om_cluster *cluster, om_layout *layout)
{
    int range_count = cluster->node_ranges.count;
    g_autofree int *next_place = g_new0(int, range_count + 1);
    g_autofree int *used = g_new0(int, range_count);
    for (int g = 0; g < layout->groups.count; g++)
        next_place[layout->groups.at[g].node_class + 1]++;
    for (int r = 0; r < range_count; r++)
        next_place[r + 1] += next_place[r];

    om_group *sorted = g_new(om_group, layout->groups.capacity);
    for (int g = 0; g < layout->groups.count; g++) {
        om_group group = layout->groups.at[g];
        group.first_node =
            cluster->node_ranges.at[group.node_class].first_node + used[group.node_class];
        used[group.node_class] += group.nodes;
        sorted[next_place[group.node_class]++] = group;
    }
    g_free(layout->groups.at);
    layout->groups.at = sorted;
}
