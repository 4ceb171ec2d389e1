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

typedef struct {
    om_estimate solo;
    om_estimate load;    /* from the pairs that are predicted */
    om_doubles measured; /* the rates of the rest */
} crowd;

static void add_load(double *load, double solo, double pair)
{
    double slowdown = om_slowdown(solo, pair);
    *load += isnan(pair) ? NAN : MAX(0, slowdown);
}

static double rate_at(const crowd *mix, double solo, double load)
{
    for (int i = 0; i < mix->measured.count; i++)
        add_load(&load, solo, mix->measured.at[i]);
    return solo / (1 + load);
}

/* A higher solo rate makes measured pairs seem slower, so the rate first rises with it and then
 * falls. It is least at an end, and greatest at an end or where it equals a pair's. */
static om_estimate estimate(const crowd *mix, bool is_forbidden)
{
    om_estimate solo = mix->solo;
    double rate = is_forbidden ? 0 : rate_at(mix, solo.value, mix->load.value);
    double low =
        fmin(rate_at(mix, solo.low, mix->load.low), rate_at(mix, solo.high, mix->load.low));
    double high = rate_at(mix, solo.high, mix->load.high);
    for (int i = 0; i < mix->measured.count && !isnan(high); i++)
        high = fmax(high,
                    rate_at(mix, CLAMP(mix->measured.at[i], solo.low, solo.high), mix->load.high));
    return isnan(rate)
               ? OM_NO_ESTIMATE
               : (om_estimate){rate, fmin(rate, low), high < rate ? rate : high, OM_PREDICTED};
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

    crowd mix = {.solo = solo};
    bool is_forbidden = has_foes(predictor, spot.machine, others, count);
    bool cannot_run = false;
    for (int i = 0; i < count; i++) {
        om_estimate pair = pair_rate(predictor, spot, app, others[i], solo);
        is_forbidden |= pair.value == 0;
        if (pair.source == OM_MEASURED) {
            cannot_run |= pair.value == 0;
            om_vector_push(mix.measured, pair.value);
            continue;
        }
        add_load(&mix.load.value, solo.value, pair.value);
        add_load(&mix.load.low, solo.low, pair.low);
        add_load(&mix.load.high, solo.high, pair.high);
    }
    om_estimate rate =
        cannot_run ? om_estimate_exactly(0, OM_MEASURED) : estimate(&mix, is_forbidden);
    g_free(mix.measured.at);
    return rate;
}
