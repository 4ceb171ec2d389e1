#include "profile/unknown.h"

struct om_unknown_pairs {
    om_rates *rates;
    double *worst; /* for each app of the profile; NaN if it has no pair rows */
    double anyones_worst;
    bool *has_zero; /* by machine type, then app of the profile */
    int profile_apps;

    /* Apps with no pair rows get like rows, which are shared so that thousands cost little. */
    om_keys shared_keys;
    OM_VECTOR(const double *) shared_rows;
    bool *all_assumed;
};

static void survey(om_unknown_pairs *unknown, int setting, int app)
{
    const om_profile *profile = &unknown->rates->input->profile;
    om_cell_span cells = om_profile_cells(profile, setting, app);
    const om_cell *solo = om_cell_span_solo(cells);
    for (const om_cell *cell = cells.first; cell < cells.end; cell++) {
        int others = 0;
        om_profile_set(profile, cell->corunners, &others);
        unknown->rates->has_pairs |= others == 1;
        if (cell->rate > 0 && others == 1 && solo) {
            double slowdown = MAX(0, solo->rate / cell->rate - 1);
            unknown->worst[app] = fmax(unknown->worst[app], slowdown);
            unknown->anyones_worst = MAX(unknown->anyones_worst, slowdown);
        }
    }
}

om_unknown_pairs *om_unknown_pairs_new(om_rates *rates)
{
    const om_profile *profile = &rates->input->profile;
    om_unknown_pairs *unknown = g_new0(om_unknown_pairs, 1);
    int apps = unknown->profile_apps = om_keys_count(&profile->app_names);
    unknown->rates = rates;
    unknown->has_zero = om_profile_find_zeros(profile);
    unknown->worst = g_new(double, apps);
    for (int app = 0; app < apps; app++)
        unknown->worst[app] = NAN;
    for (int setting = 0; setting < profile->settings.count; setting++)
        for (int app = 0; app < apps; app++)
            survey(unknown, setting, app);
    unknown->all_assumed = om_rates_allocate(rates, rates->app_count, sizeof(bool));
    memset(unknown->all_assumed, true, rates->app_count);
    return unknown;
}

void om_unknown_pairs_free(om_unknown_pairs *unknown)
{
    if (!unknown)
        return;
    g_free(unknown->worst);
    g_free(unknown->has_zero);
    om_keys_clear(&unknown->shared_keys);
    g_free(unknown->shared_rows.at);
    g_free(unknown);
}

static bool has_zero(const om_unknown_pairs *unknown, int machine, int app)
{
    const om_rates *rates = unknown->rates;
    return unknown
        ->has_zero[(size_t)machine * unknown->profile_apps + rates->input->profile_app[app]];
}

static const double *shared_row(om_unknown_pairs *unknown, int machine, double slowdown)
{
    om_rates *rates = unknown->rates;
    double key[] = {machine, slowdown};
    int id = om_keys_add(&unknown->shared_keys, key, sizeof key);
    if (id == unknown->shared_rows.count) {
        double *row = om_rates_allocate(rates, rates->app_count, sizeof *row);
        for (int other = 0; other < rates->app_count; other++)
            row[other] = has_zero(unknown, machine, other) ? INFINITY : slowdown;
        om_vector_push(unknown->shared_rows, row);
    }
    return unknown->shared_rows.at[id];
}

void om_unknown_pairs_fill(om_unknown_pairs *unknown, int setting, int app, double *row)
{
    om_rates *rates = unknown->rates;
    int machine = rates->input->profile.settings.at[setting].machine;
    double own = unknown->worst[rates->input->profile_app[app]];
    double slowdown = has_zero(unknown, machine, app) ? INFINITY
                      : isnan(own)                    ? unknown->anyones_worst
                                                      : own;
    om_app_rates *entry = &rates->settings[setting].apps[app];
    if (!row) {
        entry->slowdown = shared_row(unknown, machine, slowdown);
        entry->assumed = unknown->all_assumed;
        return;
    }
    bool *assumed = om_rates_allocate(rates, rates->app_count, sizeof *assumed);
    for (int other = 0; other < rates->app_count; other++) {
        assumed[other] = isnan(row[other]);
        if (assumed[other])
            row[other] = has_zero(unknown, machine, other) ? INFINITY : slowdown;
    }
    entry->assumed = assumed;
}
