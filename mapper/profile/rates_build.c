/* Lays a profile's cells out as the dense rows that the model reads. */
#include <oppmap/limits.h>

#include "profile/predict/fill.h"
#include "profile/unknown.h"

typedef struct {
    om_rates *rates;
    const om_profile *profile;
    int *planned_app;          /* for each app of the profile, or -1 */
    int *lone_corunner;        /* for each set: its one planned app, or else -1 */
    om_unknown_pairs *unknown; /* made when the first unknown pair turns up */
    om_filling *filling;       /* NULL if nothing is to be predicted */
} rates_builder;

om_rates *om_rates_new_blank(const om_input *input)
{
    om_rates *rates = g_new0(om_rates, 1);
    rates->input = input;
    rates->app_count = om_keys_count(&input->cluster.app_names);
    rates->best_rate = g_new0(double, rates->app_count);
    rates->peak_speed = g_new0(double, rates->app_count);
    rates->settings = g_new0(om_setting_rates, input->profile.settings.count);
    rates->blocks = g_ptr_array_new_with_free_func(g_free);
    for (int s = 0; s < input->profile.settings.count; s++) {
        const om_machine *type = &input->cluster.machines.at[input->profile.settings.at[s].machine];
        rates->settings[s].idle_watts = type->idle_watts;
        if (type->node_count == 0)
            continue;
        rates->settings[s].apps = g_new(om_app_rates, rates->app_count + 1);
        for (int app = 0; app < rates->app_count; app++)
            rates->settings[s].apps[app] = (om_app_rates){.solo_watts = NAN};
    }
    return rates;
}

void om_rates_free(om_rates *rates)
{
    if (!rates)
        return;
    for (int s = 0; s < rates->input->profile.settings.count; s++) {
        g_free(rates->settings[s].apps);
        g_free(rates->settings[s].measured.at);
    }
    om_rates_free(rates->slow);
    om_rates_free(rates->crowded);
    om_rates_free(rates->unhindered);
    g_free(rates->settings);
    g_free(rates->best_rate);
    g_free(rates->peak_speed);
    om_keys_clear(&rates->measured_keys);
    g_free(rates->measured.at);
    g_free(rates->measured_speeds.at);
    g_ptr_array_unref(rates->blocks);
    g_free(rates);
}

void *om_rates_allocate(om_rates *rates, size_t count, size_t size)
{
    void *block = g_malloc_n(count, size);
    g_ptr_array_add(rates->blocks, block);
    return block;
}

static int setting_slots(const om_rates *rates, int setting)
{
    const om_input *input = rates->input;
    return input->cluster.machines.at[input->profile.settings.at[setting].machine].slots;
}

static om_cell_span planned_cells(const om_rates *rates, int setting, int app)
{
    return om_profile_cells(&rates->input->profile, setting, rates->input->profile_app[app]);
}

/* Returns how many apps have cells beyond solo ones, and so need rows of their own. */
static int find_best_rates(om_rates *rates)
{
    int paired_apps = 0;
    for (int app = 0; app < rates->app_count; app++) {
        bool paired = false;
        for (int s = 0; s < rates->input->profile.settings.count; s++) {
            om_cell_span cells = planned_cells(rates, s, app);
            const om_cell *solo = om_cell_span_solo(cells);
            if (solo && rates->settings[s].apps)
                rates->best_rate[app] = MAX(rates->best_rate[app], solo->rate);
            paired |= cells.end - cells.first > (solo != NULL);
        }
        paired_apps += paired;
    }
    return paired_apps;
}

/* The measured mix of these profile apps, made if new. -1 if no plan could hold that mix. */
static int add_measured(rates_builder *builder, int setting, int app, const int *others, int count)
{
    om_rates *rates = builder->rates;
    if (count + 1 > setting_slots(rates, setting))
        return -1;
    om_share key[OM_MAX_SLOTS + 1];
    int shares = 0;
    key[0] = (om_share){setting, 0};
    for (int i = 0; i <= count; i++) {
        int planned = builder->planned_app[i < count ? others[i] : app];
        if (planned < 0)
            return -1;
        shares = om_shares_add(key + 1, shares, (om_share){planned, 1});
    }
    int mix = om_keys_add(&rates->measured_keys, key, (shares + 1) * sizeof *key);
    if (mix == rates->measured.count) {
        om_vector_push(rates->measured, (om_measured_mix){NAN, -1});
        om_vector_push(rates->settings[setting].measured, mix);
    }
    return mix;
}

static void add_measured_speed(rates_builder *builder, int setting, int app, const om_cell *cell,
                               double factor)
{
    om_rates *rates = builder->rates;
    int count = 0;
    const int *others = om_profile_set(builder->profile, cell->corunners, &count);
    int mix = count > 1
                  ? add_measured(builder, setting, rates->input->profile_app[app], others, count)
                  : -1;
    if (mix < 0)
        return;
    const om_share *apps = om_rates_measured_apps(rates, mix, &count);
    int *first = &rates->measured.at[mix].first_speed;
    if (*first < 0) {
        *first = rates->measured_speeds.count;
        for (int i = 0; i < count; i++)
            om_vector_push(rates->measured_speeds, NAN);
    }
    double speed = factor * cell->rate / rates->best_rate[app];
    for (int i = 0; i < count; i++)
        if (apps[i].id == app)
            rates->measured_speeds.at[*first + i] = speed;
    om_app_rates *entry = &rates->settings[setting].apps[app];
    entry->peak = MAX(entry->peak, speed);
    rates->settings[setting].has_measured_speeds = true;
}

static double *new_unknown_row(om_rates *rates)
{
    double *row = om_rates_allocate(rates, rates->app_count, sizeof *row);
    for (int other = 0; other < rates->app_count; other++)
        row[other] = NAN;
    return row;
}

static void add_corunners(rates_builder *builder, int setting, int app, om_cell_span cells,
                          om_estimate solo)
{
    om_rates *rates = builder->rates;
    om_app_rates *entry = &rates->settings[setting].apps[app];
    double solo_rate = om_fill_solo_rate(builder->filling, solo);
    double factor = om_fill_company_factor(builder->filling, solo);
    double fastest = solo_rate;
    double *row = NULL;
    int known = 0;
    for (const om_cell *cell = cells.first + (solo.source == OM_MEASURED); cell < cells.end;
         cell++) {
        int other = builder->lone_corunner[cell->corunners];
        if (other < 0) {
            add_measured_speed(builder, setting, app, cell, factor);
            continue;
        }
        if (known++ == 0)
            row = new_unknown_row(rates);
        row[other] = om_slowdown(solo_rate, factor * cell->rate);
        fastest = MAX(fastest, cell->rate);
    }
    entry->peak = MAX(entry->peak, fastest / rates->best_rate[app]);
    if (known > 0 && solo.source != OM_MEASURED && builder->filling)
        builder->filling->has_pairs_without_solo = true;
    if (known < rates->app_count && builder->filling &&
        om_fill_has_pairs(builder->filling, rates, app)) {
        row = row ? row : new_unknown_row(rates);
        known += om_fill_pairs(builder->filling, rates, setting, app, solo, row);
    }
    entry->slowdown = row;
    rates->has_pairs |= known > 0;
    if (known == rates->app_count)
        return;
    if (!builder->unknown)
        builder->unknown = om_unknown_pairs_new(rates);
    om_unknown_pairs_fill(builder->unknown, setting, app, row);
}

static void add_speeds(rates_builder *builder, int setting)
{
    om_rates *rates = builder->rates;
    for (int app = 0; app < rates->app_count; app++) {
        om_cell_span cells = planned_cells(rates, setting, app);
        const om_cell *cell = om_cell_span_solo(cells);
        om_estimate solo = cell ? om_estimate_exactly(cell->rate, OM_MEASURED) : OM_NO_ESTIMATE;
        if (!cell && builder->filling)
            solo = om_fill_solo(builder->filling, rates, setting, app);
        if (!(solo.value > 0))
            continue;
        om_app_rates *entry = &rates->settings[setting].apps[app];
        entry->solo = entry->peak =
            om_fill_solo_rate(builder->filling, solo) / rates->best_rate[app];
        entry->has_predicted_solo = !cell;
        if (setting_slots(rates, setting) > 1)
            add_corunners(builder, setting, app, cells, solo);
        rates->peak_speed[app] = MAX(rates->peak_speed[app], entry->peak);
    }
}

static void add_watts(rates_builder *builder)
{
    const om_profile *profile = builder->profile;
    om_rates *rates = builder->rates;
    for (int i = 0; i < profile->watts.count; i++) {
        const int *key = om_keys_get(&profile->watts_mixes, i);
        int others = (int)(om_keys_size(&profile->watts_mixes, i) / sizeof *key) - 2;
        om_app_rates *apps = rates->settings[key[0]].apps;
        if (!apps || builder->planned_app[key[1]] < 0)
            continue;
        int mix = others > 0 ? add_measured(builder, key[0], key[1], key + 2, others) : -1;
        if (others == 0)
            apps[builder->planned_app[key[1]]].solo_watts = profile->watts.at[i];
        else if (mix >= 0)
            rates->measured.at[mix].watts = profile->watts.at[i];
    }
}

static void predict_watts(rates_builder *builder)
{
    om_rates *rates = builder->rates;
    for (int setting = 0; setting < builder->profile->settings.count; setting++) {
        const om_app_rates *apps = rates->settings[setting].apps;
        for (int app = 0; app < rates->app_count && apps; app++)
            if (apps[app].solo > 0 && isnan(apps[app].solo_watts))
                om_fill_watts(builder->filling, rates, setting, app);
    }
}

static bool check_size(const om_rates *rates, int paired_apps, om_error *error)
{
    int settings = 0;
    for (int s = 0; s < rates->input->profile.settings.count; s++)
        settings += rates->settings[s].apps && setting_slots(rates, s) > 1;
    return (double)paired_apps * rates->app_count * settings <= OM_MAX_PAIR_CELLS ||
           om_fail(error, OM_ERROR_INPUT,
                   "%d apps on %d machine types and clocks make more pairs than the limit of %d",
                   rates->app_count, settings, OM_MAX_PAIR_CELLS);
}

om_rates *om_rates_new(const om_input *input, om_error *error)
{
    return om_rates_build(input, NULL, error);
}

om_rates *om_rates_build(const om_input *input, om_filling *filling, om_error *error)
{
    g_autoptr(om_rates) rates = om_rates_new_blank(input);
    if (!check_size(rates, find_best_rates(rates), error))
        return NULL;

    const om_profile *profile = &input->profile;
    g_autofree int *planned_app = om_ints_filled(om_keys_count(&profile->app_names), -1);
    for (int app = 0; app < rates->app_count; app++)
        planned_app[input->profile_app[app]] = app;
    g_autofree int *lone_corunner = g_new(int, om_keys_count(&profile->app_sets));
    for (int set = 0; set < om_keys_count(&profile->app_sets); set++) {
        int app = om_profile_lone_app(profile, set);
        lone_corunner[set] = app < 0 ? -1 : planned_app[app];
    }

    rates_builder builder = {rates, profile, planned_app, lone_corunner, NULL, filling};
    for (int setting = 0; setting < profile->settings.count; setting++)
        if (rates->settings[setting].apps)
            add_speeds(&builder, setting);
    add_watts(&builder);
    if (filling && profile->watts.count > 0)
        predict_watts(&builder);
    om_unknown_pairs_free(builder.unknown);
    return g_steal_pointer(&rates);
}
