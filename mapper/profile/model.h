/* The rates of every profiled app on every known machine type, for placing tasks as they come. */
#ifndef OM_PROFILE_MODEL_H
#define OM_PROFILE_MODEL_H

#include <oppmap/plan.h>

#include "base/clock.h"
#include "profile/rates.h"

/* Never changes, so threads may share one; but only one thread at a time may hold or release it.
 * Its speeds are shares of the best solo rate on any type, whether or not that type has nodes. */
typedef struct {
    om_input *input;
    om_rates *rates;
    int holders;
} om_model;

/* Takes an input that has only machine types and profiles, even if it fails. Nothing is
 * predicted, so it is cheap. */
om_model *om_model_new(om_input *input, om_error *error);

/* Whether om_model_predict could add anything to a model from om_model_new. It makes no fit. */
bool om_model_can_be_predicted(const om_model *model);

/* As om_model_new, with predictions, which can take seconds. `goal` says whether watts are needed
 * and capped, and whether only measurements may be used. Fails if the deadline passes. */
om_model *om_model_predict(om_input *input, const om_plan_settings *goal, om_deadline *deadline,
                           om_error *error);

om_model *om_model_hold(om_model *model);

/* Takes NULL. */
void om_model_release(om_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_model, om_model_release)

#endif
