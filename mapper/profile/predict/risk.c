/* Pairs mostly fail because together they need more of something, such as memory, than the machine
 * has. So the log odds of failing are a size for each app, less a capacity for the type. */
#include "profile/predict/risk.h"

#include <math.h>

enum {
    TERMS = 4,
    SWEEPS = 80,
    MOST_FITTED_PAIRS = 100000,
};

static const double MOST_CHANCE = 0.03;

/* Of each term, before any pair is seen. */
static const double TERM_DEVIATION = 2.5;

typedef struct {
    int machine, apps[2]; /* the lesser app first */
} pair_key;

struct om_risk {
    int apps;
    bool *has_zero; /* as om_profile_find_zeros gives it */
    om_keys seen;   /* pair_keys; none unless some cell is a 0 */
    OM_VECTOR(bool) failed;
    double *terms; /* of the log odds: a common one, each app's and each type's; NULL if no pair
                      failed */
};

static pair_key key_of(int machine, int app, int other)
{
    return (pair_key){machine, {MIN(app, other), MAX(app, other)}};
}

static void see_cells(om_risk *risk, const om_profile *profile, bool failures)
{
    for (int setting = 0; setting < profile->settings.count; setting++) {
        for (int app = 0; app < risk->apps; app++) {
            om_cell_span cells = om_profile_cells(profile, setting, app);
            for (const om_cell *cell = cells.first; cell < cells.end; cell++) {
                int other = om_profile_lone_app(profile, cell->corunners);
                pair_key key = key_of(profile->settings.at[setting].machine, app, other);
                if (other >= 0 && (cell->rate == 0) == failures &&
                    om_keys_add(&risk->seen, &key, sizeof key) == risk->failed.count)
                    om_vector_push(risk->failed, failures);
            }
        }
    }
}

typedef struct {
    int at[TERMS];
} pair_terms;

static pair_terms terms_of(const om_risk *risk, const pair_key *key)
{
    return (pair_terms){{0, 1 + key->apps[0], 1 + key->apps[1], 1 + risk->apps + key->machine}};
}

static double fitted_chance(const om_risk *risk, const pair_key *key)
{
    pair_terms terms = terms_of(risk, key);
    double log_odds = 0;
    for (int t = 0; t < TERMS; t++)
        log_odds += risk->terms[terms.at[t]];
    return 1 / (1 + exp(-log_odds));
}

/* One damped Newton step of the logistic regression, for every term at once. */
static void improve(om_risk *risk, int term_count)
{
    g_autofree double *slopes = g_new0(double, term_count);
    g_autofree double *curvatures = g_new0(double, term_count);
    int stride = 1 + risk->failed.count / MOST_FITTED_PAIRS;
    for (int i = 0; i < risk->failed.count; i += stride) {
        const pair_key *key = om_keys_get(&risk->seen, i);
        double chance = fitted_chance(risk, key);
        pair_terms terms = terms_of(risk, key);
        for (int t = 0; t < TERMS; t++) {
            slopes[terms.at[t]] += risk->failed.at[i] - chance;
            curvatures[terms.at[t]] += TERMS * chance * (1 - chance); /* all of them move at once */
        }
    }
    for (int t = 0; t < term_count; t++) {
        double prior = pow(TERM_DEVIATION, -2);
        double step = (slopes[t] - prior * risk->terms[t]) / (curvatures[t] + prior);
        risk->terms[t] += CLAMP(step, -1, 1);
    }
}

om_risk *om_risk_new(const om_profile *profile)
{
    om_risk *risk = g_new0(om_risk, 1);
    risk->apps = om_keys_count(&profile->app_names);
    risk->has_zero = om_profile_find_zeros(profile);
    if (!memchr(risk->has_zero, true, (size_t)risk->apps * om_keys_count(&profile->machine_names)))
        return risk;
    see_cells(risk, profile, true);
    bool has_failures = risk->failed.count > 0;
    see_cells(risk, profile, false);
    if (!has_failures)
        return risk;
    int term_count = 1 + risk->apps + om_keys_count(&profile->machine_names);
    risk->terms = g_new0(double, term_count);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        improve(risk, term_count);
    return risk;
}

void om_risk_free(om_risk *risk)
{
    if (!risk)
        return;
    g_free(risk->has_zero);
    om_keys_clear(&risk->seen);
    g_free(risk->failed.at);
    g_free(risk->terms);
    g_free(risk);
}

double om_risk_chance(const om_risk *risk, int machine, int app, int other)
{
    pair_key key = key_of(machine, app, other);
    int seen = om_keys_find(&risk->seen, &key, sizeof key);
    if (seen >= 0)
        return risk->failed.at[seen];
    return risk->terms ? fitted_chance(risk, &key) : 0;
}

bool om_risk_forbids(const om_risk *risk, int machine, int app, int other)
{
    pair_key key = key_of(machine, app, other);
    int seen = om_keys_find(&risk->seen, &key, sizeof key);
    if (seen >= 0)
        return risk->failed.at[seen];
    const bool *has_zero = risk->has_zero + (size_t)machine * risk->apps;
    return has_zero[app] || has_zero[other] ||
           (risk->terms && fitted_chance(risk, &key) > MOST_CHANCE);
}
