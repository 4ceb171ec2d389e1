#include "profile/profile.h"

char *om_profile_describe(const om_profile *profile, int setting, int corunners)
{
    om_setting where = profile->settings.at[setting];
    GString *text = g_string_new(om_names_get(&profile->machine_names, where.machine));
    if (where.mhz)
        g_string_append_printf(text, " at %d MHz", where.mhz);
    int count = 0;
    const int *apps = om_profile_set(profile, corunners, &count);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? "&" : " beside ",
                               om_names_get(&profile->app_names, apps[i]));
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
