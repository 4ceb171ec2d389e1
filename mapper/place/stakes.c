#include "place/stakes.h"

/* The deviation, in speed, of a cell that nothing can be said of. */
static const double UNKNOWN_DEVIATION = 0.25;

om_estimate om_stakes_rate(const om_stakes *stakes, om_experiment run)
{
    const om_profile *profile = &stakes->forecast->rates->input->profile;
    if (run.setting < 0)
        return OM_NO_ESTIMATE;
    return om_predictor_rate(stakes->forecast->predictor, om_spot_of(profile, run.setting), run.app,
                             &run.other, run.other >= 0);
}

static double deviation_of(om_estimate estimate, double unit)
{
    double width = (estimate.high - estimate.low) / unit;
    return isnan(width) ? UNKNOWN_DEVIATION : width / (2 * OM_INTERVAL_DEVIATIONS);
}

static om_stake *entry_of(om_stakes *stakes, om_experiment run)
{
    om_experiment key = run;
    if (run.other > run.app)
        key = (om_experiment){run.setting, run.other, run.app};
    int id = om_keys_add(&stakes->runs, &key, sizeof key);
    if (id == stakes->stakes.count)
        om_vector_push(stakes->stakes, (om_stake){.run = run});
    return &stakes->stakes.at[id];
}

static void add(om_stakes *stakes, om_experiment run, double stake)
{
    if (stake == 0)
        return;
    om_stake *entry = entry_of(stakes, run);
    entry->stake += stake;
    entry->plans += entry->last_plan < stakes->plans;
    entry->last_plan = stakes->plans;
}

/* A doubt of some share of a node's watts counts as much as one of that share of a task's speed. */
static double watts_deviation(const om_forecast *forecast, om_experiment run)
{
    const om_profile *profile = &forecast->rates->input->profile;
    if (!forecast->needs.needs_watts)
        return 0;
    om_estimate watts =
        om_predictor_watts(forecast->predictor, om_spot_of(profile, run.setting), run.app);
    return deviation_of(watts, watts.value);
}

static void add_share(om_stakes *stakes, om_mix mix, int member, int nodes)
{
    const om_rates *rates = stakes->forecast->rates;
    const om_input *input = rates->input;
    const om_job *job = &input->cluster.jobs.at[mix.shares[member].id];
    double weight = job->weight * nodes * mix.shares[member].count;
    double best_rate = rates->best_rate[job->app];
    om_experiment run = {mix.setting, input->profile_app[job->app], -1};
    add(stakes, run,
        weight * (deviation_of(om_stakes_rate(stakes, run), best_rate) +
                  watts_deviation(stakes->forecast, run)));
    for (int i = 0; i < mix.size; i++) {
        int others = mix.shares[i].count - (i == member);
        run.other = input->profile_app[input->cluster.jobs.at[mix.shares[i].id].app];
        if (others > 0)
            add(stakes, run,
                weight * others * deviation_of(om_stakes_rate(stakes, run), best_rate));
    }
}

void om_stakes_add_plan(om_stakes *stakes, const om_layout *placement)
{
    stakes->plans++;
    for (int g = 0; g < placement->groups.count; g++) {
        om_mix mix = om_layout_mix(placement, g);
        for (int i = 0; i < mix.size; i++)
            add_share(stakes, mix, i, placement->groups.at[g].nodes);
    }
}

void om_stakes_add_strangers(om_stakes *stakes)
{
    const om_rates *rates = stakes->forecast->rates;
    const om_input *input = rates->input;
    const om_cluster *cluster = &input->cluster;
    g_autofree double *weights = g_new0(double, rates->app_count + 1);
    for (int j = 0; j < cluster->jobs.count; j++)
        weights[cluster->jobs.at[j].app] += cluster->jobs.at[j].weight * cluster->jobs.at[j].tasks;
    for (int m = 0; m < cluster->machines.count; m++) {
        int top = om_profile_nearest_setting(&input->profile, m, 0);
        double share =
            (double)cluster->machines.at[m].node_count / om_keys_count(&cluster->node_names);
        for (int app = 0; app < rates->app_count && share > 0; app++) {
            om_experiment run = {top < 0 ? -1 - m : top, input->profile_app[app], -1};
            bool is_homeless = rates->best_rate[app] == 0;
            if (weights[app] > 0 &&
                (top < 0 || (is_homeless && !om_profile_fails_alone(&input->profile, m, run.app))))
                entry_of(stakes, run)->stake += weights[app] * (is_homeless ? 1 : share);
        }
    }
}

void om_stakes_clear(om_stakes *stakes)
{
    om_keys_clear(&stakes->runs);
    g_free(stakes->stakes.at);
}
