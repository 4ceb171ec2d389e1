/* One Bayesian model, which serves solo rates, slowdowns and watts alike:
 *
 *     value = sum over r of app[r] x machine[r] x other[r] + effects + noise
 *
 * The first products are plain offsets of one app, machine type or co-runner. An effect is an
 * offset that some cells share, such as all those of one app on one type. The noise has heavy
 * tails, and a scale for each app, type and co-runner. How large each part is, is learnt with the
 * rest. */
#ifndef OM_PROFILE_PREDICT_FIT_H
#define OM_PROFILE_PREDICT_FIT_H

#include "base/clock.h"
#include "base/vector.h"

/* The first three have factors, and are called modes. */
typedef enum {
    OM_AXIS_APP,
    OM_AXIS_MACHINE,
    OM_AXIS_OTHER,
    OM_AXIS_SETTING,
    OM_AXIS_FAMILY,
    OM_AXIS_OTHERS_FAMILY,
    OM_AXIS_COUNT
} om_axis;

enum {
    OM_BY_APP = 1 << OM_AXIS_APP,
    OM_BY_MACHINE = 1 << OM_AXIS_MACHINE,
    OM_BY_OTHER = 1 << OM_AXIS_OTHER,
    OM_BY_SETTING = 1 << OM_AXIS_SETTING,
    OM_BY_FAMILY = 1 << OM_AXIS_FAMILY,
    OM_BY_OTHERS_FAMILY = 1 << OM_AXIS_OTHERS_FAMILY,
    OM_TIMES_CLOCK = 1 << OM_AXIS_COUNT, /* the effect is a slope */
    OM_MOST_EFFECTS = 11,
    OM_MOST_READINGS = 150000,
};

typedef struct {
    int id[OM_AXIS_COUNT]; /* the setting is -1 at a clock that has no rows */
    float clock;           /* the log of its share of the type's top clock */
} om_point;

typedef struct {
    om_point at;
    float value; /* a logarithm, or on a like scale */
} om_reading;

typedef OM_VECTOR(om_reading) om_readings;

typedef struct {
    int apps, machines;
    bool has_others;
    bool has_own_units;                    /* one app's offset then says nothing of another's */
    unsigned effects[OM_MOST_EFFECTS + 1]; /* sets of OM_BY_ flags, and then 0 */
} om_design;

static inline void om_design_add(om_design *design, unsigned effect)
{
    int count = 0;
    while (design->effects[count])
        count++;
    design->effects[count] = effect;
}

/* What a new measurement would give. Both parts are standard deviations. */
typedef struct {
    double value;
    double doubt; /* of the model */
    double noise; /* of a normal law with the same 90% interval */
} om_guess;

/* Standard deviations from the middle of a 90% interval to its ends. */
static const double OM_INTERVAL_DEVIATIONS = 1.645;

typedef struct om_fit om_fit;

/* Takes from 1 to about OM_MOST_READINGS readings. NULL if the deadline passes. */
om_fit *om_fit_new(const om_design *design, const om_readings *readings, om_deadline *deadline);
void om_fit_free(om_fit *fit);

/* With a `world` of 0, the mean. Any other number names one way that things may be, in which every
 * cell has a value that was drawn, noise included, in keeping with those of the others. */
om_guess om_fit_guess(const om_fit *fit, om_point point, unsigned world);

#endif
