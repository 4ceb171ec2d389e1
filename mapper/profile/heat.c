/* Heat maps of measured slowdowns. */
#include <oppmap/rank.h>

#include "profile/input.h"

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

bool om_rank_heat_map(const om_input *input, const om_rank *rank, int machine, int app_count,
                      om_heat_map *map)
{
    const om_profile *profile = &input->profile;
    int top = om_profile_nearest_setting(profile, machine, 0);
    g_autofree int *place = om_ints_filled(om_keys_count(&profile->app_names), -1);
    for (int i = 0; i < app_count; i++)
        place[om_names_find(&profile->app_names, rank->apps[i].app)] = i;
    map->machine = om_names_get(&profile->machine_names, machine);
    map->apps = rank->apps;
    map->app_count = app_count;
    return top >= 0 && fill_map(profile, top, place, app_count, map->losses);
}
