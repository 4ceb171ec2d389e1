#include "profile/profile.h"

int om_profile_nearest_setting(const om_profile *profile, int machine, int mhz)
{
    int nearest = -1;
    for (int s = profile->first_setting[machine]; s < profile->first_setting[machine + 1]; s++)
        if (nearest < 0 || (mhz > 0 && abs(profile->settings.at[s].mhz - mhz) <
                                           abs(profile->settings.at[nearest].mhz - mhz)))
            nearest = s;
    return nearest;
}

const om_cell *om_profile_find(const om_profile *profile, int setting, int app, const int *others,
                               int count)
{
    if (setting < 0)
        return NULL;
    om_cell_span cells = om_profile_cells(profile, setting, app);
    if (count == 0)
        return om_cell_span_solo(cells);
    int set = om_keys_find(&profile->app_sets, others, count * sizeof *others);
    for (const om_cell *cell = cells.first; cell < cells.end && set >= 0; cell++)
        if (cell->corunners == set)
            return cell;
    return NULL;
}

bool om_profile_fails_alone(const om_profile *profile, int machine, int app)
{
    for (int s = profile->first_setting[machine]; s < profile->first_setting[machine + 1]; s++) {
        const om_cell *solo = om_cell_span_solo(om_profile_cells(profile, s, app));
        if (solo && solo->rate == 0)
            return true;
    }
    return false;
}

bool *om_profile_find_zeros(const om_profile *profile)
{
    size_t apps = om_keys_count(&profile->app_names);
    bool *has_zero = g_new0(bool, apps *om_keys_count(&profile->machine_names));
    for (int setting = 0; setting < profile->settings.count; setting++) {
        for (size_t app = 0; app < apps; app++) {
            om_cell_span cells = om_profile_cells(profile, setting, (int)app);
            for (const om_cell *cell = cells.first; cell < cells.end; cell++)
                has_zero[profile->settings.at[setting].machine * apps + app] |= cell->rate == 0;
        }
    }
    return has_zero;
}

char *om_profile_join(const om_profile *profile, const int *apps, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? "&" : "",
                               om_names_get(&profile->app_names, apps[i]));
    return g_string_free(text, FALSE);
}

char *om_profile_describe(const om_profile *profile, int setting, int corunners)
{
    om_setting where = profile->settings.at[setting];
    GString *text = g_string_new(om_names_get(&profile->machine_names, where.machine));
    if (where.mhz)
        g_string_append_printf(text, " at %d MHz", where.mhz);
    int count = 0;
    const int *apps = om_profile_set(profile, corunners, &count);
    g_autofree char *names = om_profile_join(profile, apps, count);
    if (count > 0)
        g_string_append_printf(text, " beside %s", names);
    return g_string_free(text, FALSE);
}

void om_profile_clear(om_profile *profile)
{
    g_free(profile->path);
    om_keys_clear(&profile->app_names);
    g_free(profile->app_has_rows);
    om_keys_clear(&profile->machine_names);
    om_keys_clear(&profile->app_sets);
    g_free(profile->settings.at);
    g_free(profile->first_setting);
    g_free(profile->cells);
    g_free(profile->first_cell);
    om_keys_clear(&profile->watts_mixes);
    g_free(profile->watts.at);
}
