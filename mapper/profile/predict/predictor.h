/* The value of any cell: what was measured, or else a prediction, or else that nobody can say.
 * Apps have the profile's ids. Each fit is made when a cell first needs it, and does not depend on
 * what is asked, so complete data pays for none and all callers get the same answers. */
#ifndef OM_PROFILE_PREDICT_PREDICTOR_H
#define OM_PROFILE_PREDICT_PREDICTOR_H

#include <oppmap/predict.h>

#include "cluster/cluster.h"
#include "profile/predict/spot.h"

/* Use it from one thread at a time. */
typedef struct om_predictor om_predictor;

/* The arguments must outlive it. Once the deadline passes, what needs a new fit is unknown. */
om_predictor *om_predictor_new(const om_profile *profile, const om_cluster *cluster,
                               om_deadline *deadline);
void om_predictor_free(om_predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_predictor, om_predictor_free)

const om_profile *om_predictor_profile(const om_predictor *predictor);

/* Whether it has more apps than the limit, and so predicts nothing. */
bool om_predictor_is_too_large(const om_predictor *predictor);

/* Polls the deadline, for callers that ask about many cells. */
bool om_predictor_is_stopped(om_predictor *predictor);

/* From now on, values are those of one world as om_fit_guess has them; 0 goes back to the means. */
void om_predictor_imagine(om_predictor *predictor, unsigned world);

om_estimate om_predictor_solo(om_predictor *predictor, om_spot spot, int app);

/* Of the whole node, while the app runs alone. */
om_estimate om_predictor_watts(om_predictor *predictor, om_spot spot, int app);

/* Predicts a pair that has no cell, given the app's `solo` rate there, as if the pair can run. */
om_estimate om_predictor_pair(om_predictor *predictor, om_spot spot, int app, int other,
                              om_estimate solo);

/* As om_risk_forbids and om_risk_chance. */
bool om_predictor_forbids(om_predictor *predictor, int machine, int app, int other);
double om_predictor_chance_of_failing(om_predictor *predictor, int machine, int app, int other);

/* Whether the calls above would predict something, told without making a fit. */
bool om_predictor_covers_solo(om_predictor *predictor, om_spot spot, int app);
bool om_predictor_covers_watts(om_predictor *predictor, om_spot spot, int app);
bool om_predictor_covers_pairs(om_predictor *predictor, int app);

/* The rate beside any sorted co-runners, by the model's formula and its rules on zeros. */
om_estimate om_predictor_rate(om_predictor *predictor, om_spot spot, int app, const int *others,
                              int count);

/* Fails if the profile is too large for anything to be predicted from it. */
bool om_profile_require_predictable(const om_profile *profile, om_error *error);

static const om_estimate OM_NO_ESTIMATE = {NAN, NAN, NAN, OM_UNKNOWN};

static inline om_estimate om_estimate_exactly(double value, om_origin source)
{
    return (om_estimate){value, value, value, source};
}

#endif
