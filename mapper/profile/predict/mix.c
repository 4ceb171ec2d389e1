/* An app's rate beside any co-runners, with its interval. */
#include "profile/predict/predictor.h"
#include "profile/rates.h"

/* A pair that plans keep apart has a rate of 0. Its high end is what it would give if it ran. */
static om_estimate pair_rate(om_predictor *predictor, om_spot spot, int app, int other,
                             om_estimate solo)
{
    const om_profile *profile = om_predictor_profile(predictor);
    const om_cell *cell = om_profile_find(profile, spot.setting, app, &other, 1);
    if (cell)
        return om_estimate_exactly(cell->rate, OM_MEASURED);
    const om_cell *mirror = om_profile_find(profile, spot.setting, other, &app, 1);
    const om_cell *others_solo = om_profile_find(profile, spot.setting, other, NULL, 0);
    if (solo.value == 0 || (mirror && mirror->rate == 0) || (others_solo && others_solo->rate == 0))
        return om_estimate_exactly(0, OM_MEASURED);
    om_estimate pair = om_predictor_pair(predictor, spot, app, other, solo);
    return om_predictor_forbids(predictor, spot.machine, app, other)
               ? (om_estimate){0, 0, pair.high, OM_PREDICTED}
               : pair;
}

static void add_load(double *load, double solo, double pair)
{
    double slowdown = om_slowdown(solo, pair);
    *load += isnan(pair) ? NAN : MAX(0, slowdown);
}

static bool has_foes(om_predictor *predictor, int machine, const int *apps, int count)
{
    for (int i = 1; i < count; i++)
        for (int j = 0; j < i; j++)
            if (om_predictor_forbids(predictor, machine, apps[j], apps[i]))
                return true;
    return false;
}

om_estimate om_predictor_rate(om_predictor *predictor, om_spot spot, int app, const int *others,
                              int count)
{
    const om_cell *cell =
        om_profile_find(om_predictor_profile(predictor), spot.setting, app, others, count);
    if (cell)
        return om_estimate_exactly(cell->rate, OM_MEASURED);
    om_estimate solo = om_predictor_solo(predictor, spot, app);
    if (count == 0 || solo.value == 0)
        return solo;
    if (count == 1)
        return pair_rate(predictor, spot, app, others[0], solo);

    om_estimate load = {0};
    bool is_forbidden = has_foes(predictor, spot.machine, others, count);
    for (int i = 0; i < count; i++) {
        om_estimate pair = pair_rate(predictor, spot, app, others[i], solo);
        if (pair.value == 0 && pair.source == OM_MEASURED)
            return pair;
        is_forbidden |= pair.value == 0;
        add_load(&load.value, solo.value, pair.value);
        add_load(&load.low, solo.low, pair.low);
        add_load(&load.high, solo.high, pair.high);
    }
    double rate = is_forbidden ? 0 : solo.value / (1 + load.value);
    double high = solo.high / (1 + load.high);
    return isnan(rate) ? OM_NO_ESTIMATE
                       : (om_estimate){rate, fmin(rate, solo.low / (1 + load.low)),
                                       high < rate ? rate : high, OM_PREDICTED};
}
