/* The profile rows behind a job's speeds. */
#include <oppmap/limits.h>

#include "place/explain.h"
#include "place/forecast.h"

typedef struct {
    om_explainer *state;
    const om_forecast *forecast;
    const om_profile *profile;
    int app; /* in the profile */
    om_keys listed;
} lister;

static om_explain_cell measured_cell(const om_cell *cell, const char *role)
{
    return (om_explain_cell){.rate = cell->rate,
                             .low = NAN,
                             .high = NAN,
                             .source = OM_MEASURED,
                             .rows = cell->count,
                             .spread = cell->count > 1 ? cell->spread : NAN,
                             .line = abs(cell->line),
                             .role = role};
}

/* For a solo or pair cell that nobody measured. */
static om_explain_cell missing_cell(const lister *list, int setting, const int *corunners,
                                    int count)
{
    const om_forecast *forecast = list->forecast;
    om_estimate rate = OM_NO_ESTIMATE;
    if (forecast->predictor && (count == 0 || !forecast->rates->has_too_many_pairs))
        rate = om_predictor_rate(forecast->predictor, om_spot_of(list->profile, setting), list->app,
                                 corunners, count);
    const char *role = count == 0 ? "alone, predicted" : "a pair, predicted";
    return (om_explain_cell){.rate = rate.value,
                             .low = rate.low,
                             .high = rate.high,
                             .source = rate.source,
                             .spread = NAN,
                             .role = rate.source ? role : "not measured, so assumed"};
}

/* `corunners` is a sorted array of the profile's apps. A mix of three or more is left out unless it
 * was measured. Returns whether the cell was. */
static bool add_cell(lister *list, int setting, const int *corunners, int count, const char *role)
{
    const om_profile *profile = list->profile;
    const om_cell *cell = om_profile_find(profile, setting, list->app, corunners, count);
    int before = om_keys_count(&list->listed);
    int key[] = {setting, cell ? cell->corunners : -1 - (count > 0 ? 1 + corunners[0] : 0)};
    if ((!cell && count > 1) || om_keys_add(&list->listed, key, sizeof key) < before)
        return cell;

    om_explain_cell made =
        cell ? measured_cell(cell, role) : missing_cell(list, setting, corunners, count);
    g_autofree char *names = om_profile_join(profile, corunners, count);
    made.machine = om_names_get(&profile->machine_names, profile->settings.at[setting].machine);
    made.mhz = profile->settings.at[setting].mhz;
    made.corunners = g_string_chunk_insert(list->state->texts, names);
    if (cell || count > 0 || made.source == OM_PREDICTED)
        om_vector_push(list->state->cells, made);
    return cell;
}

static void add_mix(lister *list, om_mix mix)
{
    const om_input *input = list->state->plan->input;
    int corunners[OM_MAX_SLOTS];
    int count = 0;
    for (int i = 0; i < mix.size; i++)
        for (int copy = mix.shares[i].id == list->state->job; copy < mix.shares[i].count; copy++)
            corunners[count++] = input->profile_app[input->cluster.jobs.at[mix.shares[i].id].app];
    qsort(corunners, count, sizeof *corunners, om_compare_ints);
    add_cell(list, mix.setting, corunners, 0, "alone");
    if (count > 1 && add_cell(list, mix.setting, corunners, count, "the whole mix"))
        return;
    for (int i = 0; i < count; i++)
        add_cell(list, mix.setting, corunners + i, 1, "a pair");
}

static void add_best_solo(lister *list)
{
    const om_cluster *cluster = &list->state->plan->input->cluster;
    int best = -1;
    double best_rate = -1;
    for (int setting = 0; setting < list->profile->settings.count; setting++) {
        const om_cell *solo =
            om_cell_span_solo(om_profile_cells(list->profile, setting, list->app));
        if (solo && solo->rate > best_rate &&
            cluster->machines.at[list->profile->settings.at[setting].machine].node_count > 0) {
            best = setting;
            best_rate = solo->rate;
        }
    }
    if (best >= 0)
        add_cell(list, best, &best, 0, "alone; this is speed 1");
}

void om_explain_cells(om_explainer *state, const om_solver *solver)
{
    const om_input *input = state->plan->input;
    lister list = {.state = state,
                   .forecast = solver->forecast,
                   .profile = &input->profile,
                   .app = input->profile_app[input->cluster.jobs.at[state->job].app]};
    add_best_solo(&list);
    for (int g = 0; g < state->mixes.groups.count; g++)
        add_mix(&list, om_layout_mix(&state->mixes, g));
    om_keys_clear(&list.listed);
}
