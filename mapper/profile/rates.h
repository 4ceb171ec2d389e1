/* The model: how fast each task runs, and what the node draws, for any mix of the planned apps.
 *
 * Apps have the cluster's ids and settings the profile's. Rates are held as speeds, that is, as
 * shares of the app's best solo rate. */
#ifndef OM_PROFILE_RATES_H
#define OM_PROFILE_RATES_H

#include "profile/input.h"

/* Some tasks of one app, job or class on one node. */
typedef struct {
    int id;
    int count;
} om_share;

/* One app at one setting. */
typedef struct {
    double solo;       /* its speed alone; 0 if it cannot run or is unknown */
    double peak;       /* no mix gives it more; above `solo` where a mix measured faster */
    double solo_watts; /* NaN if unknown */
    /* For each co-runner, solo / pair - 1: infinite if forbidden, below 0 if it measured faster.
     * NULL where `solo` is 0 or nodes have one slot. */
    const double *slowdown;
    const bool *assumed;   /* which of those are neither measured nor predicted; NULL for none */
    const bool *predicted; /* NULL for none */
    bool has_predicted_solo, has_predicted_watts;
} om_app_rates;

/* A mix of several tasks for which a measurement overrides a formula. */
typedef struct {
    double watts;    /* NaN if not measured */
    int first_speed; /* in measured_speeds, one for each share, NaN if not measured; or -1 */
} om_measured_mix;

typedef struct {
    om_app_rates *apps; /* NULL where the machine type has no nodes */
    double idle_watts;
    om_ints measured;         /* ids of its measured mixes */
    bool has_measured_speeds; /* in any of them */
} om_setting_rates;

typedef struct om_rates om_rates;

struct om_rates {
    const om_input *input;
    int app_count;
    double *best_rate;  /* of each app; 0 if it can run nowhere */
    double *peak_speed; /* of each app, at any setting */
    om_setting_rates *settings;
    bool has_pairs; /* whether the profile has any pair row */

    om_keys measured_keys; /* a share with the setting as its id, then shares of apps, sorted */
    OM_VECTOR(om_measured_mix) measured;
    om_doubles measured_speeds;
    GPtrArray *blocks; /* the memory behind the rows, some of which are shared */

    bool has_predictions;
    bool has_too_many_apps, has_too_many_pairs, was_fit_cancelled; /* why less is predicted */
    /* Twins at the cautious ends of the intervals; NULL if not asked for, or nothing is
     * predicted. */
    om_rates *slow;       /* for floors */
    om_rates *crowded;    /* of the slow twin; among three or more, a task gets the lesser speed */
    om_rates *unhindered; /* for watts under a cap, as a task that is slowed less draws more */
};

/* From measurements alone. profile/predict/fill.h has the model with predictions. */
om_rates *om_rates_new(const om_input *input, om_error *error);

/* A model in which nothing can run yet. */
om_rates *om_rates_new_blank(const om_input *input);
void om_rates_free(om_rates *rates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_rates, om_rates_free)

/* Memory that lasts as long as the model, not initialised. */
void *om_rates_allocate(om_rates *rates, size_t count, size_t size);

/* Sets each share's speed and, unless `watts` is NULL, the node's draw (NaN if unknown). Shares may
 * come in any order and repeat an app. False if the mix cannot run. */
bool om_rates_evaluate(const om_rates *rates, int setting, const om_share *apps, int count,
                       double *speeds, double *watts);

/* The largest share of its speed that any task of a mix loses against the top clock, given its
 * `speeds` at this setting. It is 0 if the mix cannot run at the top clock. */
double om_rates_clock_loss(const om_rates *rates, int setting, const om_share *apps, int count,
                           const double *speeds);

/* The model that a min_speed is held against, as well as against this one. */
static inline const om_rates *om_rates_for_floors(const om_rates *rates)
{
    return rates->slow ? rates->slow : rates;
}

/* Whether the speed of share `member` rests on a pair that is neither measured nor predicted. */
bool om_rates_is_assumed(const om_rates *rates, int setting, const om_share *apps, int count,
                         int member);

/* Whether it rests on a prediction. */
bool om_rates_is_predicted(const om_rates *rates, int setting, const om_share *apps, int count,
                           int member);

/* Whether the node's watts do. */
bool om_rates_has_predicted_watts(const om_rates *rates, int setting, const om_share *apps,
                                  int count);

/* As om_app_rates has it. The floor keeps 1 + slowdown above 0 where a pair is absurdly fast. */
static inline double om_slowdown(double solo_rate, double pair_rate)
{
    return pair_rate > 0 ? MAX(solo_rate / pair_rate, 1e-12) - 1 : INFINITY;
}

/* The apps of a measured mix, and how many shares they make. */
static inline const om_share *om_rates_measured_apps(const om_rates *rates, int mix, int *count)
{
    *count = (int)(om_keys_size(&rates->measured_keys, mix) / sizeof(om_share)) - 1;
    return (const om_share *)om_keys_get(&rates->measured_keys, mix) + 1;
}

/* Adds tasks to shares that are sorted by id, or takes them away. Returns the new share count. */
static inline int om_shares_add(om_share *shares, int count, om_share added)
{
    int at = count;
    while (at > 0 && shares[at - 1].id > added.id)
        at--;
    if (at == 0 || shares[at - 1].id != added.id) {
        for (int i = count; i > at; i--)
            shares[i] = shares[i - 1];
        shares[at] = added;
        return count + 1;
    }
    shares[at - 1].count += added.count;
    if (shares[at - 1].count != 0)
        return count;
    for (int i = at; i < count; i++)
        shares[i - 1] = shares[i];
    return count - 1;
}

static inline int om_shares_total(const om_share *shares, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += shares[i].count;
    return total;
}

#endif
