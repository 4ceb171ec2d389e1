#include "place/baseline.h"

void om_average_add(om_average *average, const om_cluster *cluster, const om_audit *audit)
{
    double share = 1.0 / ++average->placements;
    om_plan_summary *mean = &average->summary;
    mean->objective = audit->summary.objective;
    mean->speed += share * (audit->summary.speed - mean->speed);
    mean->ips += share * (audit->summary.ips - mean->ips);
    mean->watts += share * (audit->summary.watts - mean->watts);
    mean->slowest += share * (audit->summary.slowest - mean->slowest);
    mean->value = om_summary_value(mean);

    int app_count = om_keys_count(&cluster->app_names);
    g_autofree double *speeds = g_new0(double, app_count + 1);
    g_free(average->app_tasks);
    double *tasks = average->app_tasks = g_new0(double, app_count + 1);
    for (int j = 0; j < cluster->jobs.count; j++) {
        speeds[cluster->jobs.at[j].app] += audit->jobs[j].speed_sum;
        tasks[cluster->jobs.at[j].app] += cluster->jobs.at[j].tasks;
    }
    if (!average->app_speed)
        average->app_speed = g_new0(double, app_count + 1);
    for (int app = 0; app < app_count; app++)
        average->app_speed[app] += share * (speeds[app] / tasks[app] - average->app_speed[app]);
}

void om_average_clear(om_average *average)
{
    g_free(average->app_speed);
    g_free(average->app_tasks);
}

typedef struct {
    om_average *baseline;
    const om_solver *solver;
} survey;

static void add_draw(const om_layout *placement, void *context)
{
    const survey *state = context;
    g_auto(om_audit) audit;
    om_check(&audit, state->solver->rates, &state->solver->settings, placement, NULL);
    om_average_add(state->baseline, &state->solver->input->cluster, &audit);
}

void om_baseline_measure(om_average *baseline, om_solver *solver)
{
    om_solver_draw(solver, add_draw, &(survey){baseline, solver});
}
