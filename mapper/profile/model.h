/* The rates of every profiled app on every known machine type, for placing tasks as they come. */
#ifndef OM_PROFILE_MODEL_H
#define OM_PROFILE_MODEL_H

#include "profile/rates.h"

/* Never changes, so threads may share one; but only one thread at a time may hold or release it.
 * Its speeds are shares of the best solo rate on any type, whether or not that type has nodes. */
typedef struct {
    om_input *input;
    om_rates *rates;
    int holders;
} om_model;

/* Takes an input that has only machine types and profiles, even if it fails. */
om_model *om_model_new(om_input *input, om_error *error);

om_model *om_model_hold(om_model *model);

/* Takes NULL. */
void om_model_release(om_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_model, om_model_release)

#endif
