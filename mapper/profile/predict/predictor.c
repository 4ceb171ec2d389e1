#include "profile/predict/predictor.h"

#include <oppmap/limits.h>

#include "profile/predict/alone.h"
#include "profile/predict/pairs.h"
#include "profile/predict/risk.h"

const char *const om_origin_names[] = {"unknown", "measured", "predicted", NULL};

enum {
    LEAST_CELLS_OF_APP = 2,
    MOST_WITNESSES = 32,
    REWEIGHINGS = 5,
};

/* Of a node's watts, so that those of an app that hardly adds to idle still have a logarithm. */
static const double LEAST_ACTIVE_SHARE = 0.01;

/* Whatever the fit says, a prediction stays a finite number above 0. */
static const double MOST_LOG = 100;

struct om_predictor {
    const om_profile *profile;
    const om_cluster *cluster;
    om_deadline *deadline;
    bool is_too_large;
    unsigned world;

    /* Each is made on first use. */
    om_alone *rates, *watts;
    om_pairs *pairs;
    om_risk *risk;
    int *cells_of_app; /* that can run */
};

bool om_profile_require_predictable(const om_profile *profile, om_error *error)
{
    int apps = om_keys_count(&profile->app_names);
    return apps <= OM_MAX_PREDICTED_APPS ||
           om_fail_at(error, (om_location){.path = profile->path},
                      "%d apps are more than the predictor's limit of %d", apps,
                      OM_MAX_PREDICTED_APPS);
}

om_predictor *om_predictor_new(const om_profile *profile, const om_cluster *cluster,
                               om_deadline *deadline)
{
    om_predictor *predictor = g_new(om_predictor, 1);
    *predictor =
        (om_predictor){profile, cluster, deadline,
                       .is_too_large = !om_profile_require_predictable(profile, &(om_error){0})};
    return predictor;
}

void om_predictor_free(om_predictor *predictor)
{
    if (!predictor)
        return;
    om_alone_free(predictor->rates);
    om_alone_free(predictor->watts);
    om_pairs_free(predictor->pairs);
    om_risk_free(predictor->risk);
    g_free(predictor->cells_of_app);
    g_free(predictor);
}

const om_profile *om_predictor_profile(const om_predictor *predictor)
{
    return predictor->profile;
}

bool om_predictor_is_too_large(const om_predictor *predictor)
{
    return predictor->is_too_large;
}

bool om_predictor_is_stopped(om_predictor *predictor)
{
    return om_deadline_passed(predictor->deadline);
}

void om_predictor_imagine(om_predictor *predictor, unsigned world)
{
    predictor->world = world;
}

static double idle_watts(const om_predictor *predictor, int machine)
{
    const om_cluster *cluster = predictor->cluster;
    return machine < cluster->machines.count ? fmax(cluster->machines.at[machine].idle_watts, 0)
                                             : 0;
}

static double get_rate(const void *context, int setting, int app)
{
    const om_predictor *predictor = context;
    const om_cell *solo = om_cell_span_solo(om_profile_cells(predictor->profile, setting, app));
    return solo ? solo->rate : 0;
}

static double get_active_watts(const void *context, int setting, int app)
{
    const om_predictor *predictor = context;
    double watts = om_profile_solo_watts(predictor->profile, setting, app);
    double idle = idle_watts(predictor, predictor->profile->settings.at[setting].machine);
    return isnan(watts) ? 0 : MAX(watts - idle, LEAST_ACTIVE_SHARE * watts);
}

static om_alone *rates_of(om_predictor *predictor)
{
    if (!predictor->rates)
        predictor->rates = om_alone_new(
            predictor->profile, (om_quantity){get_rate, predictor, true}, predictor->deadline);
    return predictor->rates;
}

static om_alone *watts_of(om_predictor *predictor)
{
    if (!predictor->watts)
        predictor->watts =
            om_alone_new(predictor->profile, (om_quantity){get_active_watts, predictor, false},
                         predictor->deadline);
    return predictor->watts;
}

static om_pairs *pairs_of(om_predictor *predictor)
{
    if (!predictor->pairs)
        predictor->pairs = om_pairs_new(predictor->profile, predictor->deadline);
    return predictor->pairs;
}

static om_risk *risk_of(om_predictor *predictor)
{
    if (!predictor->risk)
        predictor->risk = om_risk_new(predictor->profile);
    return predictor->risk;
}

static bool is_studied(om_predictor *predictor, int app)
{
    const om_profile *profile = predictor->profile;
    if (!predictor->cells_of_app)
        predictor->cells_of_app = om_ints_filled(om_keys_count(&profile->app_names), -1);
    int *count = &predictor->cells_of_app[app];
    if (*count < 0) {
        *count = 0;
        for (int s = 0; s < profile->settings.count && *count < LEAST_CELLS_OF_APP; s++) {
            om_cell_span cells = om_profile_cells(profile, s, app);
            for (const om_cell *cell = cells.first; cell < cells.end; cell++)
                *count += cell->rate > 0;
        }
    }
    return *count >= LEAST_CELLS_OF_APP && !predictor->is_too_large;
}

bool om_predictor_covers_solo(om_predictor *predictor, om_spot spot, int app)
{
    return is_studied(predictor, app) &&
           !om_profile_fails_alone(predictor->profile, spot.machine, app) &&
           om_alone_covers(rates_of(predictor), spot, app);
}

bool om_predictor_covers_watts(om_predictor *predictor, om_spot spot, int app)
{
    return predictor->profile->watts.count > 0 && is_studied(predictor, app) &&
           om_alone_covers(watts_of(predictor), spot, app);
}

bool om_predictor_covers_pairs(om_predictor *predictor, int app)
{
    return !predictor->is_too_large && om_pairs_cover(pairs_of(predictor), app);
}

static double variance_of(om_guess guess)
{
    return guess.doubt * guess.doubt + guess.noise * guess.noise;
}

static om_estimate estimate_of(double log_value, double variance)
{
    if (isnan(log_value) || isnan(variance))
        return OM_NO_ESTIMATE;
    double value = exp(CLAMP(log_value, -MOST_LOG, MOST_LOG));
    double factor = exp(MIN(OM_INTERVAL_DEVIATIONS * sqrt(variance), MOST_LOG));
    return (om_estimate){value, value / factor, value * factor, OM_PREDICTED};
}

/* Each pair that the app ran in says what it would do alone. Returns how many there are. */
static int hear_pairs(om_predictor *predictor, om_spot spot, int app, om_guess *witnesses)
{
    om_cell_span cells = om_profile_cells(predictor->profile, spot.setting, app);
    int count = 0;
    for (const om_cell *cell = cells.first; cell < cells.end && count < MOST_WITNESSES; cell++) {
        int other = om_profile_lone_app(predictor->profile, cell->corunners);
        om_guess share = other >= 0 && cell->rate > 0
                             ? om_pairs_guess(pairs_of(predictor), spot, app, other, 0)
                             : OM_NO_GUESS;
        if (!isnan(share.value))
            witnesses[count++] =
                (om_guess){log(cell->rate) - share.value, share.doubt, share.noise};
    }
    /* They are all off by much the same error, which must not average out. */
    for (int i = 0; i < count; i++) {
        witnesses[i].doubt *= sqrt(count);
        witnesses[i].noise *= sqrt(count);
    }
    return count;
}

/* A mean by precision, in which a witness that is far from the others counts for less. */
static om_estimate reconcile(const om_guess *witnesses, int count)
{
    double mean = NAN;
    for (int round = 0; round < REWEIGHINGS; round++) {
        double sum = 0;
        double total = 0;
        for (int i = 0; i < count; i++) {
            double variance = variance_of(witnesses[i]);
            double square = round > 0 ? pow(witnesses[i].value - mean, 2) : variance;
            double weight = 1 / (3 * variance + 2 * square);
            sum += weight * witnesses[i].value;
            total += weight;
        }
        mean = sum / total;
    }
    /* Witnesses that disagree widen the interval. */
    double precision = 0;
    for (int i = 0; i < count; i++)
        precision += 1 / (variance_of(witnesses[i]) + 2 * pow(witnesses[i].value - mean, 2));
    return estimate_of(mean, 1 / precision);
}

om_estimate om_predictor_solo(om_predictor *predictor, om_spot spot, int app)
{
    const om_cell *cell = om_profile_find(predictor->profile, spot.setting, app, NULL, 0);
    if (cell)
        return om_estimate_exactly(cell->rate, OM_MEASURED);
    if (!om_predictor_covers_solo(predictor, spot, app))
        return OM_NO_ESTIMATE;
    om_guess witnesses[1 + MOST_WITNESSES] = {
        om_alone_guess(rates_of(predictor), spot, app, predictor->world)};
    return reconcile(witnesses,
                     1 + (spot.setting >= 0 ? hear_pairs(predictor, spot, app, witnesses + 1) : 0));
}

om_estimate om_predictor_watts(om_predictor *predictor, om_spot spot, int app)
{
    double watts = om_profile_solo_watts(predictor->profile, spot.setting, app);
    if (!isnan(watts))
        return om_estimate_exactly(watts, OM_MEASURED);
    if (!om_predictor_covers_watts(predictor, spot, app))
        return OM_NO_ESTIMATE;
    om_guess guess = om_alone_guess(watts_of(predictor), spot, app, predictor->world);
    om_estimate active = estimate_of(guess.value, variance_of(guess));
    double idle = idle_watts(predictor, spot.machine);
    return (om_estimate){idle + active.value, idle + active.low, idle + active.high, active.source};
}

om_estimate om_predictor_pair(om_predictor *predictor, om_spot spot, int app, int other,
                              om_estimate solo)
{
    if (!(solo.value > 0) || predictor->is_too_large)
        return OM_NO_ESTIMATE;
    om_guess share = om_pairs_guess(pairs_of(predictor), spot, app, other, predictor->world);
    double solo_deviation = log(solo.high / solo.value) / OM_INTERVAL_DEVIATIONS;
    om_estimate kept =
        estimate_of(share.value, variance_of(share) + solo_deviation * solo_deviation);
    return (om_estimate){solo.value * kept.value, solo.value * kept.low, solo.value * kept.high,
                         kept.source};
}

bool om_predictor_forbids(om_predictor *predictor, int machine, int app, int other)
{
    return om_risk_forbids(risk_of(predictor), machine, app, other);
}

double om_predictor_chance_of_failing(om_predictor *predictor, int machine, int app, int other)
{
    return om_risk_chance(risk_of(predictor), machine, app, other);
}
