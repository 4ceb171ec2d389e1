/* A model whose unknown cells are predicted. */
#ifndef OM_PROFILE_PREDICT_FILL_H
#define OM_PROFILE_PREDICT_FILL_H

#include <oppmap/plan.h>

#include "profile/predict/predictor.h"
#include "profile/rates.h"

/* What the model will be asked. */
typedef struct {
    bool has_floors;  /* then it gets its `slow` twin */
    bool needs_watts; /* then a cell is predicted only if its watts are known too */
    bool has_cap;     /* then its watts are the high ends of their intervals */
} om_model_needs;

static inline om_model_needs om_model_needs_of(const om_plan_settings *goal, bool has_floors)
{
    bool has_cap = isfinite(goal->power_cap_watts);
    return (om_model_needs){has_floors, has_cap || goal->objective == OM_OBJECTIVE_ENERGY, has_cap};
}

/* As om_rates_new. If the predictor's deadline passed meanwhile, the result is only partly
 * predicted and should be dropped. It does not keep the predictor. */
om_rates *om_rates_predict(const om_input *input, om_predictor *predictor, om_model_needs needs,
                           om_error *error);

/* One way that the true rates may be, named by a `world` above 0. Cells that nothing can be said of
 * are drawn hopefully, and a pair runs by its chance, whatever the rule on known zeros says. */
om_rates *om_rates_imagine(const om_input *input, om_predictor *predictor, om_model_needs needs,
                           unsigned world, om_error *error);

/* Whether om_rates_predict could add to a model from om_rates_new. It makes no fit. */
bool om_rates_can_be_predicted(const om_rates *rates);

/* The rest is for rates_build.c, which asks for each cell that it lacks. */

typedef enum {
    OM_END_MIDDLE,
    OM_END_SLOW,    /* the low end of every rate */
    OM_END_CROWDED, /* the same with the high solo rate, which makes measured pairs seem slower */
    OM_END_UNHINDERED, /* the high end of pairs, at which tasks draw the most */
} om_interval_end;

typedef struct {
    om_predictor *predictor;
    om_model_needs needs;
    om_interval_end end;
    unsigned world;
    double pair_cells; /* that predicting would add; NaN until one is lacked */
    bool has_pairs_without_solo;
} om_filling;

om_rates *om_rates_build(const om_input *input, om_filling *filling, om_error *error);

/* For an app with no solo cell at this setting. */
om_estimate om_fill_solo(om_filling *filling, om_rates *rates, int setting, int app);

static inline double om_fill_solo_rate(const om_filling *filling, om_estimate solo)
{
    om_interval_end end = filling ? filling->end : OM_END_MIDDLE;
    return end == OM_END_SLOW ? solo.low : end == OM_END_CROWDED ? solo.high : solo.value;
}

/* What measured rates in company are multiplied by. Watts follow their share of the solo rate,
 * which is greatest if that is at its low end. */
static inline double om_fill_company_factor(const om_filling *filling, om_estimate solo)
{
    return filling && filling->end == OM_END_UNHINDERED ? solo.value / solo.low : 1;
}

/* Whether om_fill_pairs has anything for this app. */
bool om_fill_has_pairs(om_filling *filling, om_rates *rates, int app);

/* Replaces those of the row's NaNs that it can with slowdowns. Returns how many. */
int om_fill_pairs(om_filling *filling, om_rates *rates, int setting, int app, om_estimate solo,
                  double *row);

void om_fill_watts(om_filling *filling, om_rates *rates, int setting, int app);

#endif
