/* The profile rows behind a job's speeds. */
#include <oppmap/limits.h>

#include "place/explain.h"

typedef struct {
    om_explainer *state;
    const om_profile *profile;
    int app; /* in the profile */
    om_keys listed;
} lister;

/* `corunners` is a sorted array of the profile's apps. With `if_measured`, a cell that nobody
 * measured is left out. Returns whether it was measured. */
static bool add_cell(lister *list, int setting, const int *corunners, int count, const char *role,
                     bool if_measured)
{
    const om_profile *profile = list->profile;
    int set = om_keys_find(&profile->app_sets, corunners, count * sizeof(int));
    om_cell_span cells = om_profile_cells(profile, setting, list->app);
    const om_cell *cell = cells.first;
    while (cell < cells.end && cell->corunners != set)
        cell++;
    bool is_measured = cell < cells.end;
    int before = om_keys_count(&list->listed);
    int key[] = {setting, is_measured ? set : -1 - (count > 0 ? corunners[0] : 0)};
    if ((!is_measured && if_measured) || om_keys_add(&list->listed, key, sizeof key) < before)
        return is_measured;

    g_autofree char *names = om_profile_join(profile, corunners, count);
    om_setting where = profile->settings.at[setting];
    om_explain_cell made = {om_names_get(&profile->machine_names, where.machine),
                            where.mhz,
                            g_string_chunk_insert(list->state->texts, names),
                            NAN,
                            0,
                            NAN,
                            0,
                            "not measured, so assumed"};
    if (is_measured)
        made = (om_explain_cell){made.machine,    made.mhz,    made.corunners,
                                 cell->rate,      cell->count, cell->count > 1 ? cell->spread : NAN,
                                 abs(cell->line), role};
    om_vector_push(list->state->cells, made);
    return is_measured;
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
    add_cell(list, mix.setting, corunners, 0, "alone", true);
    if (count > 1 && add_cell(list, mix.setting, corunners, count, "the whole mix", true))
        return;
    for (int i = 0; i < count; i++)
        add_cell(list, mix.setting, corunners + i, 1, "a pair", false);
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
        add_cell(list, best, &best, 0, "alone; this is speed 1", true);
}

void om_explain_cells(om_explainer *state)
{
    const om_input *input = state->plan->input;
    lister list = {.state = state,
                   .profile = &input->profile,
                   .app = input->profile_app[input->cluster.jobs.at[state->job].app]};
    add_best_solo(&list);
    for (int g = 0; g < state->mixes.groups.count; g++)
        add_mix(&list, om_layout_mix(&state->mixes, g));
    om_keys_clear(&list.listed);
}
