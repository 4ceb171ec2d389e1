/* What the public calls of the predictor share. */
#ifndef OM_PROFILE_PREDICT_QUERIES_H
#define OM_PROFILE_PREDICT_QUERIES_H

#include "profile/predict/predictor.h"

/* A fit that the clock could cut short would make answers depend on how busy the machine is. */
static inline om_deadline om_predict_deadline(const om_predict_settings *settings)
{
    return (om_deadline){.at_seconds = INFINITY,
                         .cancelled = settings ? settings->cancelled : NULL,
                         .context = settings ? settings->context : NULL};
}

static inline bool om_predict_require_finished(const om_deadline *deadline, om_error *error)
{
    return !(deadline->interrupted || deadline->timed_out) ||
           om_fail(error, OM_ERROR_LIMIT, "prediction was cancelled");
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_prediction, om_prediction_free)

#endif
