#include "place/energy.h"

#include <oppmap/limits.h>

#include "place/score.h"

double *om_energy_speed_sums(const om_problem *jobs, const om_layout *layout)
{
    double *sums = g_new0(double, jobs->tasks.count + 1);
    for (int g = 0; g < layout->groups.count; g++) {
        double speeds[OM_MAX_SLOTS];
        om_problem_score(jobs, om_layout_mix(layout, g), &(om_score){0}, speeds);
        om_add_speeds(sums, om_layout_mix(layout, g), speeds, layout->groups.at[g].nodes);
    }
    return sums;
}

bool om_energy_pose(om_problem *jobs, const double *floors, double max_slowdown)
{
    jobs->terms.goal = OM_GOAL_RATIO;
    jobs->terms.max_clock_loss = max_slowdown;
    int singles = jobs->levels.count;
    om_vector_push(jobs->levels, (om_level){0});
    for (int j = 0; j < jobs->tasks.count; j++) {
        om_task_class *job = &jobs->tasks.at[j];
        if (floors[j] > 0 && (job->tasks == 0 || jobs->levels.at[job->level].quota == 0))
            return false;
        if (job->tasks != 1 || floors[j] == 0) {
            job->floor = floors[j];
            continue;
        }
        /* A lone task's floor is a minimum speed and a duty to place it. Put so, it needs no row in
         * the LP, and like jobs still merge. */
        job->lift = jobs->terms.rates->slow ? MAX(0, floors[j] - job->shape.min_speed) : 0;
        job->shape.min_speed = MAX(job->shape.min_speed, floors[j]);
        jobs->levels.at[job->level].tasks--;
        jobs->levels.at[job->level].quota--;
        job->level = singles;
        jobs->levels.at[singles].tasks++;
        jobs->levels.at[singles].quota++;
    }
    for (int j = 0; j < jobs->tasks.count; j++)
        if (jobs->tasks.at[j].floor > 0 && om_problem_level(jobs, j)->quota == 0)
            return false;
    return true;
}
