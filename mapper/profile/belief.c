#include "profile/belief.h"

static int count_measured_pairs(const om_rates *truth, int setting)
{
    int count = 0;
    for (int app = 0; app < truth->app_count; app++) {
        const om_app_rates *entry = &truth->settings[setting].apps[app];
        for (int other = 0; other < truth->app_count && entry->slowdown; other++)
            count += isfinite(entry->slowdown[other]) &&
                     !(entry->assumed && entry->assumed[other]) &&
                     !(entry->predicted && entry->predicted[other]);
    }
    return count;
}

static int find_reference(const om_rates *truth)
{
    const om_profile *profile = &truth->input->profile;
    int reference = 0;
    int most = -1;
    for (int setting = 0; setting < profile->settings.count; setting++) {
        bool is_top = profile->first_setting[profile->settings.at[setting].machine] == setting;
        int count =
            is_top && truth->settings[setting].apps ? count_measured_pairs(truth, setting) : -1;
        if (count > most) {
            most = count;
            reference = setting;
        }
    }
    return reference;
}

/* `known`, or no slowdown if that is NULL, with the forbidden pairs of `actual`. */
static const double *believed_row(om_rates *belief, const double *known, const double *actual,
                                  const double *harmless)
{
    bool differs = false;
    double worst = 0;
    known = known ? known : harmless;
    for (int other = 0; other < belief->app_count; other++) {
        differs |= !isinf(known[other]) != !isinf(actual[other]);
        worst = isinf(known[other]) ? worst : MAX(worst, known[other]);
    }
    if (!differs)
        return known;
    double *row = om_rates_allocate(belief, belief->app_count, sizeof *row);
    for (int other = 0; other < belief->app_count; other++)
        row[other] = isinf(actual[other]) ? INFINITY : MIN(known[other], worst);
    return row;
}

static double clock_share(const om_profile *profile, int setting)
{
    om_setting here = profile->settings.at[setting];
    int top_mhz = profile->settings.at[profile->first_setting[here.machine]].mhz;
    return top_mhz > 0 ? (double)here.mhz / top_mhz : 1;
}

static double peak_speed(const om_app_rates *entry, int app_count)
{
    double least = 0;
    for (int other = 0; other < app_count && entry->slowdown; other++)
        least = MIN(least, entry->slowdown[other]);
    return entry->solo / (1 + least);
}

om_rates *om_belief_new(const om_rates *truth, om_known_solo solo, om_known_slowdowns slowdowns)
{
    const om_profile *profile = &truth->input->profile;
    om_rates *belief = om_rates_new_blank(truth->input);
    double *harmless = om_rates_allocate(belief, truth->app_count + 1, sizeof *harmless);
    memset(harmless, 0, truth->app_count * sizeof *harmless);
    int reference = slowdowns == OM_SLOWDOWNS_OF_ONE_MACHINE ? find_reference(truth) : 0;

    for (int setting = 0; setting < profile->settings.count; setting++) {
        int source = slowdowns == OM_SLOWDOWNS_OF_ONE_MACHINE ? reference : setting;
        const om_app_rates *informant =
            slowdowns == OM_SLOWDOWNS_UNKNOWN ? NULL : truth->settings[source].apps;
        for (int app = 0; app < truth->app_count && truth->settings[setting].apps; app++) {
            const om_app_rates *actual = &truth->settings[setting].apps[app];
            om_app_rates *entry = &belief->settings[setting].apps[app];
            if (actual->solo == 0)
                continue;
            const double *known = informant ? informant[app].slowdown : NULL;
            entry->solo = solo == OM_SOLO_MEASURED   ? actual->solo
                          : solo == OM_SOLO_BY_CLOCK ? clock_share(profile, setting)
                                                     : 1;
            if (actual->slowdown)
                entry->slowdown = believed_row(belief, known, actual->slowdown, harmless);
            entry->peak = peak_speed(entry, truth->app_count);
            belief->peak_speed[app] = MAX(belief->peak_speed[app], entry->peak);
        }
    }
    return belief;
}
