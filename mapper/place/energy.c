#include "place/energy.h"

#include <oppmap/limits.h>

double *om_energy_floors(const om_problem *jobs, const om_layout *fastest, double max_slowdown)
{
    double *floors = g_new0(double, jobs->tasks.count + 1);
    for (int g = 0; g < fastest->groups.count; g++) {
        om_mix mix = om_layout_mix(fastest, g);
        om_score score;
        double speeds[OM_MAX_SLOTS];
        om_problem_score(jobs, mix, &score, speeds);
        for (int i = 0; i < mix.size; i++)
            floors[mix.shares[i].id] +=
                (1 - max_slowdown) * speeds[i] * mix.shares[i].count * fastest->groups.at[g].nodes;
    }
    return floors;
}

void om_energy_pose(om_problem *jobs, const double *floors, double max_slowdown)
{
    jobs->terms.goal = OM_GOAL_RATIO;
    jobs->terms.max_clock_loss = max_slowdown;
    int singles = jobs->levels.count;
    om_vector_push(jobs->levels, (om_level){0});
    for (int j = 0; j < jobs->tasks.count; j++) {
        om_task_class *job = &jobs->tasks.at[j];
        if (job->tasks != 1 || floors[j] == 0) {
            job->floor = floors[j];
            continue;
        }
        /* A lone task's floor is a minimum speed and a duty to place it. Put so, it needs no row in
         * the LP, and like jobs still merge. */
        job->shape.min_speed = MAX(job->shape.min_speed, floors[j]);
        jobs->levels.at[job->level].tasks--;
        jobs->levels.at[job->level].quota--;
        job->level = singles;
        jobs->levels.at[singles].tasks++;
        jobs->levels.at[singles].quota++;
    }
}
