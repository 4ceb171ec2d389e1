#include "profile/predict/fill.h"

#include <oppmap/limits.h>

#include "base/random.h"

/* In an imagined world, a cell that nothing can be said of keeps from this share to all. */
static const double LEAST_HOPED_SHARE = 0.5;

static const om_machine *machine_of(const om_rates *rates, int setting)
{
    const om_input *input = rates->input;
    return &input->cluster.machines.at[input->profile.settings.at[setting].machine];
}

/* From 0 to 1, and always the same for these numbers in this world. */
static double lot(const om_filling *filling, int place, int app, int other)
{
    const int key[] = {place, app, other};
    om_random random = {(uint64_t)filling->world << 32 | om_keys_hash(key, sizeof key)};
    return om_random_unit(&random);
}

static om_estimate hope(double best, double lot)
{
    return om_estimate_exactly(best * (1 - lot * (1 - LEAST_HOPED_SHARE)), OM_PREDICTED);
}

static bool can_know_watts(const om_filling *filling, const om_rates *rates, int setting, int app)
{
    const om_profile *profile = &rates->input->profile;
    const om_machine *type = machine_of(rates, setting);
    return (type->slots == 1 || !isnan(type->idle_watts)) &&
           om_predictor_covers_watts(filling->predictor, om_spot_of(profile, setting), app);
}

om_estimate om_fill_solo(om_filling *filling, om_rates *rates, int setting, int app)
{
    om_spot spot = om_spot_of(&rates->input->profile, setting);
    int profiled = rates->input->profile_app[app];
    /* With no measured rate on these nodes, the app has nothing for a speed to be a share of. */
    if (rates->best_rate[app] == 0 ||
        (filling->needs.needs_watts && !can_know_watts(filling, rates, setting, profiled)))
        return OM_NO_ESTIMATE;
    rates->has_too_many_apps = om_predictor_is_too_large(filling->predictor);
    om_estimate solo = om_predictor_solo(filling->predictor, spot, profiled);
    if (filling->world && solo.source == OM_UNKNOWN &&
        !om_profile_fails_alone(&rates->input->profile, spot.machine, profiled))
        solo = hope(rates->best_rate[app], lot(filling, setting, app, -1));
    rates->has_predictions |= solo.source == OM_PREDICTED;
    return solo;
}

static double count_pair_cells(const om_filling *filling, const om_rates *rates)
{
    const om_input *input = rates->input;
    double cells = 0;
    for (int app = 0; app < rates->app_count; app++) {
        int profiled = input->profile_app[app];
        if (!filling->world && !om_predictor_covers_pairs(filling->predictor, profiled))
            continue;
        for (int s = 0; s < input->profile.settings.count; s++) {
            om_cell_span known = om_profile_cells(&input->profile, s, profiled);
            if (rates->settings[s].apps && machine_of(rates, s)->slots > 1)
                cells += (double)MAX(0, rates->app_count - (known.end - known.first));
        }
    }
    return cells;
}

bool om_fill_has_pairs(om_filling *filling, om_rates *rates, int app)
{
    if (isnan(filling->pair_cells))
        filling->pair_cells = count_pair_cells(filling, rates);
    rates->has_too_many_apps = om_predictor_is_too_large(filling->predictor);
    rates->has_too_many_pairs = filling->pair_cells > OM_MAX_PREDICTED_PAIRS;
    return !rates->has_too_many_pairs &&
           (filling->world ||
            om_predictor_covers_pairs(filling->predictor, rates->input->profile_app[app])) &&
           !om_predictor_is_stopped(filling->predictor);
}

static double imagined_pair(const om_filling *filling, om_spot spot, int app, int other,
                            om_estimate solo)
{
    if (lot(filling, -1 - spot.machine, MIN(app, other), MAX(app, other)) <=
        om_predictor_chance_of_failing(filling->predictor, spot.machine, app, other))
        return 0;
    om_estimate pair = om_predictor_pair(filling->predictor, spot, app, other, solo);
    return (pair.source ? pair : hope(solo.value, lot(filling, spot.setting, app, other))).value;
}

static double pair_rate(const om_filling *filling, om_spot spot, int app, int other,
                        om_estimate solo)
{
    if (filling->world)
        return imagined_pair(filling, spot, app, other, solo);
    if (!om_predictor_covers_pairs(filling->predictor, other))
        return NAN;
    if (om_predictor_forbids(filling->predictor, spot.machine, app, other))
        return 0;
    om_estimate pair = om_predictor_pair(filling->predictor, spot, app, other, solo);
    if (filling->end == OM_END_MIDDLE)
        return pair.value;
    if (filling->end == OM_END_CROWDED)
        return pair.low * solo.high / solo.low;
    return filling->end == OM_END_SLOW ? pair.low : pair.high;
}

int om_fill_pairs(om_filling *filling, om_rates *rates, int setting, int app, om_estimate solo,
                  double *row)
{
    const int *profiled = rates->input->profile_app;
    om_spot spot = om_spot_of(&rates->input->profile, setting);
    om_app_rates *entry = &rates->settings[setting].apps[app];
    bool *predicted = om_rates_allocate(rates, rates->app_count, sizeof *predicted);
    int count = 0;
    for (int other = 0; other < rates->app_count; other++) {
        double rate = isnan(row[other])
                          ? pair_rate(filling, spot, profiled[app], profiled[other], solo)
                          : NAN;
        predicted[other] = !isnan(rate);
        if (!predicted[other])
            continue;
        row[other] = om_slowdown(om_fill_solo_rate(filling, solo), rate);
        entry->peak = MAX(entry->peak, rate / rates->best_rate[app]);
        count++;
    }
    entry->predicted = predicted;
    rates->has_predictions |= count > 0;
    return count;
}

void om_fill_watts(om_filling *filling, om_rates *rates, int setting, int app)
{
    const om_input *input = rates->input;
    om_estimate watts = om_predictor_watts(filling->predictor, om_spot_of(&input->profile, setting),
                                           input->profile_app[app]);
    om_app_rates *entry = &rates->settings[setting].apps[app];
    entry->solo_watts = filling->needs.has_cap && !filling->world ? watts.high : watts.value;
    entry->has_predicted_watts = watts.source == OM_PREDICTED;
    rates->has_predictions |= entry->has_predicted_watts;
}

om_rates *om_rates_predict(const om_input *input, om_predictor *predictor, om_model_needs needs,
                           om_error *error)
{
    om_filling filling = {predictor, needs, OM_END_MIDDLE, .pair_cells = NAN};
    om_rates *rates = om_rates_build(input, &filling, error);
    if (!rates || !rates->has_predictions)
        return rates;
    /* The twins have the same shape as the model, and so cannot fail. */
    filling.end = OM_END_SLOW;
    rates->slow = needs.has_floors ? om_rates_build(input, &filling, error) : NULL;
    filling.end = OM_END_CROWDED;
    if (rates->slow && filling.has_pairs_without_solo)
        rates->slow->crowded = om_rates_build(input, &filling, error);
    filling.end = OM_END_UNHINDERED;
    rates->unhindered = needs.has_cap ? om_rates_build(input, &filling, error) : NULL;
    return rates;
}

om_rates *om_rates_imagine(const om_input *input, om_predictor *predictor, om_model_needs needs,
                           unsigned world, om_error *error)
{
    om_predictor_imagine(predictor, world);
    om_rates *rates = om_rates_build(
        input, &(om_filling){predictor, needs, OM_END_MIDDLE, world, NAN, false}, error);
    om_predictor_imagine(predictor, 0);
    return rates;
}

static bool can_be_predicted(const om_rates *rates, om_predictor *predictor, int setting, int app)
{
    const om_profile *profile = &rates->input->profile;
    const om_app_rates *entry = &rates->settings[setting].apps[app];
    const int *profiled = rates->input->profile_app;
    om_spot spot = om_spot_of(profile, setting);
    if (entry->solo == 0)
        return rates->best_rate[app] > 0 &&
               !om_profile_find(profile, setting, profiled[app], NULL, 0) &&
               om_predictor_covers_solo(predictor, spot, profiled[app]);
    if (isnan(entry->solo_watts) && om_predictor_covers_watts(predictor, spot, profiled[app]))
        return true;
    if (!entry->assumed || !om_predictor_covers_pairs(predictor, profiled[app]))
        return false;
    for (int other = 0; other < rates->app_count; other++)
        if (entry->assumed[other] && om_predictor_covers_pairs(predictor, profiled[other]))
            return true;
    return false;
}

bool om_rates_can_be_predicted(const om_rates *rates)
{
    const om_input *input = rates->input;
    g_autoptr(om_predictor) predictor = om_predictor_new(&input->profile, &input->cluster, NULL);
    for (int setting = 0; setting < input->profile.settings.count; setting++)
        for (int app = 0; app < rates->app_count && rates->settings[setting].apps; app++)
            if (can_be_predicted(rates, predictor, setting, app))
                return true;
    return false;
}
