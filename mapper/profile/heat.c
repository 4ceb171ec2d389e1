/* Heat maps of measured slowdowns. */
#include "profile/rank.h"

enum {
    MOST_MAPPED_APPS = 200
};

/* `place` has each profile app's row and column, or -1. Returns whether any pair was measured. */
static bool fill_map(const om_profile *profile, int setting, const int *place, int count,
                     float *losses)
{
    bool has_pairs = false;
    for (size_t i = 0; i < (size_t)count * count; i++)
        losses[i] = NAN;
    for (int app = 0; app < om_keys_count(&profile->app_names); app++) {
        om_cell_span cells = om_profile_cells(profile, setting, app);
        const om_cell *solo = om_cell_span_solo(cells);
        for (const om_cell *cell = cells.first; cell < cells.end && place[app] >= 0 && solo;
             cell++) {
            int others = 0;
            const int *other = om_profile_set(profile, cell->corunners, &others);
            if (others != 1 || place[*other] < 0)
                continue;
            losses[place[app] * count + place[*other]] =
                cell->rate > 0 && solo->rate > 0 ? (float)(1 - cell->rate / solo->rate) : INFINITY;
            has_pairs = true;
        }
    }
    return has_pairs;
}

bool om_rank_heat_map(om_rank *rank, int machine, om_heat_map *map)
{
    om_ranking *ranking = (om_ranking *)rank;
    if (!ranking->input) {
        *map = ranking->maps.at[machine];
        map->apps = rank->apps;
        return true;
    }
    const om_profile *profile = &ranking->input->profile;
    int count = MIN(rank->app_count, MOST_MAPPED_APPS);
    if (ranking->maps.count == 0)
        om_vector_push(ranking->maps, (om_heat_map){.losses = g_new(float, count *count + 1)});
    *map = (om_heat_map){om_names_get(&profile->machine_names, machine), rank->apps, count,
                         ranking->maps.at->losses};

    int top = om_profile_nearest_setting(profile, machine, 0);
    g_autofree int *place = om_ints_filled(om_keys_count(&profile->app_names), -1);
    for (int i = 0; i < count; i++)
        place[om_names_find(&profile->app_names, rank->apps[i].app)] = i;
    return top >= 0 && fill_map(profile, top, place, count, (float *)map->losses);
}
