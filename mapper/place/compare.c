#include <oppmap/compare.h>
#include <oppmap/rank.h>

#include "place/baseline.h"
#include "place/plan.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_comparison, om_comparison_free)

/* Fills `apps` in rank order, and sets places[app] to where each app of the cluster went. */
static void list_apps(const om_input *input, const om_average *baseline, om_compare_app *apps,
                      int *places)
{
    const om_cluster *cluster = &input->cluster;
    om_rank *rank = om_rank_compute(input);
    for (int i = 0, count = 0; i < rank->app_count; i++) {
        int app = om_names_find(&cluster->app_names, rank->apps[i].app);
        if (app < 0)
            continue;
        places[app] = count;
        apps[count++] = (om_compare_app){.app = rank->apps[i].app,
                                         .opportunity_factor = rank->apps[i].opportunity_factor,
                                         .random_speed = baseline->app_speed[app]};
    }
    om_rank_free(rank);
    for (int j = 0; j < cluster->jobs.count; j++)
        apps[places[cluster->jobs.at[j].app]].tasks += cluster->jobs.at[j].tasks;
}

static om_plan *solve_in_turn(om_solver *solver, om_policy policy, om_error *error)
{
    double start = om_clock_seconds();
    double whole = om_deadline_shorten(&solver->run.deadline, 1.0 / (OM_POLICY_RANDOM - policy));
    om_plan *plan = om_plan_from_solver(solver, policy, false, error);
    solver->run.deadline.at_seconds = whole;
    if (plan)
        plan->audit.summary.solve_seconds = om_clock_seconds() - start;
    return plan;
}

om_comparison *om_compare(const om_input *input, const om_plan_settings *settings, om_error *error)
{
    g_autoptr(om_solver) solver =
        om_input_refuse_current(input, error) ? om_solver_new(input, settings, error) : NULL;
    if (!solver)
        return NULL;
    g_auto(om_average) baseline = {0};
    om_baseline_measure(&baseline, solver);

    int app_count = om_keys_count(&input->cluster.app_names);
    g_autoptr(om_comparison) comparison = g_new0(om_comparison, 1);
    g_autofree int *places = g_new0(int, app_count + 1);
    om_compare_app *apps = g_new0(om_compare_app, app_count + 1);
    comparison->apps = apps;
    comparison->app_count = app_count;
    list_apps(input, &baseline, apps, places);

    for (om_policy policy = OM_POLICY_MCS; policy < OM_POLICY_RANDOM; policy++) {
        g_autoptr(om_plan) plan = solve_in_turn(solver, policy, error);
        if (!plan)
            return NULL;
        for (int app = 0; app < app_count; app++)
            apps[places[app]].gain[policy] =
                plan->average.app_speed[app] / baseline.app_speed[app] - 1;
        comparison->policies[policy] = plan->audit.summary;
    }
    comparison->was_cut_short = solver->run.deadline.timed_out || solver->run.deadline.interrupted;
    baseline.summary.unplaced = comparison->policies[OM_POLICY_MCS].unplaced;
    baseline.summary.solve_seconds = NAN;
    comparison->policies[OM_POLICY_RANDOM] = baseline.summary;
    for (om_policy policy = OM_POLICY_MCS; policy <= OM_POLICY_RANDOM; policy++) {
        om_plan_summary *summary = &comparison->policies[policy];
        summary->policy = policy;
        summary->gain_over_random = om_summary_gain(summary, baseline.summary.value);
        if (policy != OM_POLICY_MCS)
            summary->bound = summary->gap = NAN;
    }
    return g_steal_pointer(&comparison);
}

void om_comparison_free(om_comparison *comparison)
{
    if (comparison)
        g_free((om_compare_app *)comparison->apps);
    g_free(comparison);
}
