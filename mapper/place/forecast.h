/* The model that a plan is made and checked with: predicted, unless the settings say otherwise. */
#ifndef OM_PLACE_FORECAST_H
#define OM_PLACE_FORECAST_H

#include <oppmap/plan.h>

#include "profile/predict/fill.h"

typedef struct om_forecast {
    om_rates *rates;
    om_predictor *predictor; /* NULL if only measurements are used */
    om_model_needs needs;
    om_deadline deadline;
} om_forecast;

/* With `sets_caps`, the caller will apply power caps of its own. If the settings cancel the fit,
 * only measurements are used. */
om_forecast *om_forecast_new(const om_input *input, const om_plan_settings *settings,
                             bool sets_caps, om_error *error);
void om_forecast_free(om_forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_forecast, om_forecast_free)

#endif
