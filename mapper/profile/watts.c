#include "profile/watts.h"

enum {
    MOST_NAMED_CELLS = 4
};

bool om_watts_fail_empty(const om_cluster *cluster, int machine, bool power_down,
                         const char *purpose, om_error *error)
{
    om_location at = {.path = cluster->machines_path,
                      .line = cluster->machines.at[machine].line,
                      .column = power_down ? "sleep_watts" : "idle_watts"};
    return om_fail_at(error, at, "%s needs this for machine type '%s', but it is not given",
                      purpose, om_names_get(&cluster->machine_names, machine));
}

static bool require_solo_watts(const om_rates *rates, const char *purpose, om_error *error)
{
    const om_input *input = rates->input;
    g_autoptr(GString) cells = g_string_new(NULL);
    int missing = 0;
    for (int setting = 0; setting < input->profile.settings.count; setting++) {
        for (int app = 0; app < rates->app_count && rates->settings[setting].apps; app++) {
            const om_app_rates *entry = &rates->settings[setting].apps[app];
            if (entry->solo == 0 || !isnan(entry->solo_watts) || ++missing > MOST_NAMED_CELLS)
                continue;
            g_autofree char *where = om_profile_describe(&input->profile, setting, OM_ALONE);
            g_string_append_printf(cells, "%s'%s' on %s", missing > 1 ? ", " : "",
                                   om_names_get(&input->cluster.app_names, app), where);
        }
    }
    if (missing > MOST_NAMED_CELLS)
        g_string_append_printf(cells, " and %d more", missing - MOST_NAMED_CELLS);
    return missing == 0 ||
           om_fail_at(error, (om_location){.path = input->profile.path, .column = "watts"},
                      "%s needs the watts of each app running alone, which are missing for %s",
                      purpose, cells->str);
}

/* Without idle_watts the formula is of no use, so every mix must have been measured. */
static bool has_every_mix(const om_rates *rates, int setting, int slots)
{
    for (int a = 0; a < rates->app_count && slots > 1; a++) {
        for (int b = a; b < rates->app_count; b++) {
            om_share pair[] = {{a, 1}, {b, 1}};
            double speeds[2];
            double watts = 0;
            if (om_rates_evaluate(rates, setting, pair, 2, speeds, &watts) &&
                (slots > 2 || isnan(watts)))
                return false;
        }
    }
    return true;
}

bool om_watts_require(const om_rates *rates, const char *purpose, om_error *error)
{
    const om_input *input = rates->input;
    if (!require_solo_watts(rates, purpose, error))
        return false;
    for (int setting = 0; setting < input->profile.settings.count; setting++) {
        int machine = input->profile.settings.at[setting].machine;
        const om_machine *type = &input->cluster.machines.at[machine];
        if (type->node_count > 0 && isnan(type->idle_watts) &&
            !has_every_mix(rates, setting, type->slots))
            return om_watts_fail_empty(&input->cluster, machine, false, purpose, error);
    }
    return true;
}
