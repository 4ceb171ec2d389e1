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

/* Each task at whichever of its two speeds draws more. So this is never below composed_watts, which
 * pricing goes by, and pricing never underrates a mix. */
static double cautious_watts(const om_rates *rates, int setting, const om_share *apps, int count,
                             const double *speeds)
{
    const om_setting_rates *here = &rates->settings[setting];
    double dearest[OM_MAX_SLOTS];
    om_rates_evaluate(rates->unhindered, setting, apps, count, dearest, NULL);
    for (int i = 0; i < count; i++)
        dearest[i] = here->apps[apps[i].id].solo_watts > here->idle_watts
                         ? MAX(dearest[i], speeds[i])
                         : MIN(dearest[i], speeds[i]);
    return composed_watts(here, apps, count, dearest);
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
        if (rates->crowded && tasks > 2)
            speeds[i] =
                MIN(speeds[i], composed_speed(&rates->crowded->settings[setting].apps[apps[i].id],
                                              apps, count, i, false));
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
    else if (rates->unhindered)
        *watts = cautious_watts(rates, setting, apps, count, speeds);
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

/* Whether a share has a co-runner that is flagged; `flags` may be NULL. */
static bool is_beside(const bool *flags, const om_share *apps, int count, int member)
{
    for (int j = 0; j < count && flags; j++)
        if (apps[j].count > (j == member) && flags[apps[j].id])
            return true;
    return false;
}

static bool is_composed(const om_rates *rates, int setting, const om_share *apps, int count,
                        int member)
{
    return isnan(
        measured_speed(rates, find_measured(rates, setting, apps, count), apps[member].id));
}

bool om_rates_is_assumed(const om_rates *rates, int setting, const om_share *apps, int count,
                         int member)
{
    return is_beside(rates->settings[setting].apps[apps[member].id].assumed, apps, count, member) &&
           is_composed(rates, setting, apps, count, member);
}

bool om_rates_is_predicted(const om_rates *rates, int setting, const om_share *apps, int count,
                           int member)
{
    const om_app_rates *app = &rates->settings[setting].apps[apps[member].id];
    bool needs_solo =
        om_shares_total(apps, count) != 2 || is_beside(app->assumed, apps, count, member);
    return ((app->has_predicted_solo && needs_solo) ||
            is_beside(app->predicted, apps, count, member)) &&
           is_composed(rates, setting, apps, count, member);
}

bool om_rates_has_predicted_watts(const om_rates *rates, int setting, const om_share *apps,
                                  int count)
{
    const om_app_rates *entries = rates->settings[setting].apps;
    if (om_shares_total(apps, count) == 1)
        return entries[apps[0].id].has_predicted_watts;
    int mix = find_measured(rates, setting, apps, count);
    for (int i = 0; i < count && (mix < 0 || isnan(rates->measured.at[mix].watts)); i++)
        if (entries[apps[i].id].has_predicted_watts || entries[apps[i].id].has_predicted_solo ||
            om_rates_is_predicted(rates, setting, apps, count, i))
            return true;
    return false;
}
