/* The formulas for speeds and watts. Everything that scores a mix comes here. */
#include "profile/rates.h"

#include <oppmap/limits.h>

/* -1 if nobody measured this mix. */
static int find_measured(const om_rates *rates, int setting, const om_share *apps, int count)
{
    om_share key[OM_MAX_SLOTS + 1];
    int key_count = 0;
    key[0] = (om_share){setting, 0};
    for (int i = 0; i < count; i++)
        key_count = om_shares_add(key + 1, key_count, apps[i]);
    return om_keys_find(&rates->measured_keys, key, (key_count + 1) * sizeof *key);
}

/* NaN if nobody measured this app in this mix. */
static double measured_speed(const om_rates *rates, int mix, int app)
{
    if (mix < 0 || rates->measured.at[mix].first_speed < 0)
        return NAN;
    int count = 0;
    const om_share *apps = om_rates_measured_apps(rates, mix, &count);
    int member = 0;
    while (apps[member].id != app)
        member++;
    return rates->measured_speeds.at[rates->measured.at[mix].first_speed + member];
}

/* Slowdowns add up. A pair keeps its measured speed even where that beats running alone. */
static double composed_speed(const om_app_rates *app, const om_share *apps, int count, int member,
                             bool is_pair)
{
    double least = is_pair ? -1 : 0;
    double load = 0;
    for (int j = 0; j < count; j++) {
        int others = apps[j].count - (j == member);
        if (others > 0)
            load += others * MAX(app->slowdown[apps[j].id], least);
    }
    return app->solo / (1 + load);
}

static double composed_watts(const om_setting_rates *setting, const om_share *apps, int count,
                             const double *speeds)
{
    double watts = setting->idle_watts;
    for (int i = 0; i < count; i++) {
        const om_app_rates *app = &setting->apps[apps[i].id];
        watts += apps[i].count * (app->solo_watts - setting->idle_watts) * speeds[i] / app->solo;
    }
    return watts;
}

bool om_rates_evaluate(const om_rates *rates, int setting, const om_share *apps, int count,
                       double *speeds, double *watts)
{
    const om_setting_rates *here = &rates->settings[setting];
    int tasks = om_shares_total(apps, count);
    for (int i = 0; i < count; i++) {
        const om_app_rates *app = &here->apps[apps[i].id];
        if (app->solo == 0 || (tasks > 1 && !app->slowdown))
            return false;
        speeds[i] = composed_speed(app, apps, count, i, tasks == 2);
        if (speeds[i] == 0)
            return false;
    }

    bool look_up = (tasks > 2 && here->has_measured_speeds) ||
                   (tasks > 1 && watts && here->measured.count > 0);
    int mix = look_up ? find_measured(rates, setting, apps, count) : -1;
    for (int i = 0; i < count && mix >= 0; i++) {
        double speed = measured_speed(rates, mix, apps[i].id);
        if (speed == 0)
            return false;
        if (!isnan(speed))
            speeds[i] = speed;
    }

    if (!watts)
        return true;
    if (tasks == 1)
        *watts = here->apps[apps[0].id].solo_watts;
    else if (mix >= 0 && !isnan(rates->measured.at[mix].watts))
        *watts = rates->measured.at[mix].watts;
    else
        *watts = composed_watts(here, apps, count, speeds);
    return true;
}

double om_rates_clock_loss(const om_rates *rates, int setting, const om_share *apps, int count,
                           const double *speeds)
{
    const om_profile *profile = &rates->input->profile;
    int top = profile->first_setting[profile->settings.at[setting].machine];
    double top_speeds[OM_MAX_SLOTS];
    double loss = 0;
    if (setting != top && om_rates_evaluate(rates, top, apps, count, top_speeds, NULL))
        for (int i = 0; i < count; i++)
            loss = MAX(loss, 1 - speeds[i] / top_speeds[i]);
    return loss;
}

bool om_rates_is_assumed(const om_rates *rates, int setting, const om_share *apps, int count,
                         int member)
{
    const bool *assumed = rates->settings[setting].apps[apps[member].id].assumed;
    for (int j = 0; j < count && assumed; j++)
        if (apps[j].count > (j == member) && assumed[apps[j].id])
            return isnan(
                measured_speed(rates, find_measured(rates, setting, apps, count), apps[member].id));
    return false;
}
