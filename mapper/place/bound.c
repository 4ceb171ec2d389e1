#include "place/bound.h"

#include <oppmap/limits.h>

static double most_placed(const om_problem *problem)
{
    double slots = 0;
    for (int k = 0; k < problem->nodes.count; k++) {
        om_clocks clocks = om_problem_clocks(problem, k);
        if (clocks.top < clocks.end)
            slots += (double)problem->nodes.at[k].nodes * om_problem_machine(problem, k)->slots;
    }
    int smallest = OM_MAX_SLOTS;
    g_autofree double *counts = g_new(double, problem->tasks.count + 1);
    g_autofree double *sizes = g_new(double, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++) {
        om_level_role role = om_problem_level(problem, c)->role;
        int size = om_problem_rules(problem, c)->slots;
        counts[c] = role == OM_OPEN && om_problem_peak_speed(problem, &problem->tasks.at[c]) > 0;
        sizes[c] = role == OM_CLOSED ? -size : 0;
        smallest = counts[c] > 0 ? MIN(smallest, size) : smallest;
    }
    slots += om_best_choice(problem, sizes);
    return fmin(floor(slots / smallest), om_best_choice(problem, counts));
}

static double most_value(const om_problem *problem)
{
    g_autofree double *values = g_new(double, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++)
        values[c] =
            problem->tasks.at[c].worth * om_problem_peak_speed(problem, &problem->tasks.at[c]);
    return om_best_choice(problem, values);
}

static double least_value(const om_problem *problem)
{
    double value = 0;
    for (int c = 0; c < problem->tasks.count; c++) {
        const om_task_class *task = &problem->tasks.at[c];
        const om_level *level = &problem->levels.at[task->level];
        double min_speed = MAX(task->shape.min_speed - OM_ROUNDING, problem->terms.least_speed);
        double each = level->quota == level->tasks ? min_speed : 0;
        value += task->worth * MAX(task->floor * (1 - OM_ROUNDING), task->tasks * each);
    }
    return value;
}

/* The least that a node could draw at one setting, if it runs anything. */
static double least_busy_watts(const om_rates *rates, int setting, int slots)
{
    const om_setting_rates *here = &rates->settings[setting];
    double least = INFINITY;
    for (int app = 0; app < rates->app_count; app++) {
        const om_app_rates *entry = &here->apps[app];
        double active = (entry->solo_watts - here->idle_watts) * entry->peak / entry->solo;
        least = fmin(least, entry->solo_watts);
        if (entry->solo > 0 && slots > 1)
            least = fmin(least, here->idle_watts + slots * MIN(active, 0));
    }
    for (int i = 0; i < here->measured.count; i++)
        least = fmin(least, rates->measured.at[here->measured.at[i]].watts);
    return least;
}

static double least_watts(const om_problem *problem)
{
    double watts = 0;
    for (int k = 0; k < problem->nodes.count; k++) {
        om_clocks clocks = om_problem_clocks(problem, k);
        double least = om_problem_node_empty_watts(problem, k);
        for (int setting = clocks.top; setting < clocks.end; setting++)
            least = fmin(least, least_busy_watts(problem->terms.rates, setting,
                                                 om_problem_machine(problem, k)->slots));
        watts += problem->nodes.at[k].nodes * least;
    }
    return watts;
}

double om_bound_simply(const om_problem *problem)
{
    if (problem->terms.goal == OM_GOAL_COUNT)
        return most_placed(problem);
    double value = most_value(problem);
    if (problem->terms.goal == OM_GOAL_VALUE || value == 0)
        return value;
    double watts = least_watts(problem);
    return watts > 0 ? value / watts : INFINITY;
}

double om_bound_from_linear(const om_problem *problem, double linear_bound, double ratio,
                            double most_charge)
{
    if (problem->terms.goal == OM_GOAL_COUNT)
        return floor(linear_bound + 1e-5);
    if (problem->terms.goal == OM_GOAL_VALUE)
        return linear_bound;
    if (linear_bound <= 0)
        return ratio;
    /* value - ratio x watts <= bound, so ratio x watts / value >= 1 - bound / value. */
    double least = least_value(problem) + most_charge;
    double share = 1 - linear_bound / least;
    return least > 0 && share > 0 ? ratio / share : INFINITY;
}

double om_bound_slowest(const om_problem *problem)
{
    /* A level is no faster than its best class, nor, if all of it is placed, than its worst. */
    double bound = INFINITY;
    g_autofree double *best = g_new0(double, problem->levels.count + 1);
    for (int c = 0; c < problem->tasks.count; c++) {
        const om_task_class *task = &problem->tasks.at[c];
        double peak = om_problem_peak_speed(problem, task);
        best[task->level] = MAX(best[task->level], peak);
        if (problem->levels.at[task->level].quota == problem->levels.at[task->level].tasks)
            bound = MIN(bound, peak);
    }
    for (int l = 0; l < problem->levels.count; l++)
        if (problem->levels.at[l].quota > 0)
            bound = MIN(bound, best[l]);
    return bound;
}
