#include "profile/model.h"

#include "profile/predict/fill.h"
#include "profile/predict/queries.h"

/* One with no rates yet, in which every profiled app is planned. */
static om_model *new_blank(om_input *input)
{
    om_cluster *cluster = &input->cluster;
    const om_profile *profile = &input->profile;
    for (int m = 0; m < cluster->machines.count; m++)
        cluster->machines.at[m].node_count = !cluster->machines.at[m].is_implied;
    input->profile_app = g_new(int, om_keys_count(&profile->app_names) + 1);
    for (int app = 0; app < om_keys_count(&profile->app_names); app++)
        if (profile->app_has_rows[app])
            input->profile_app[om_names_add(&cluster->app_names,
                                            om_names_get(&profile->app_names, app))] = app;

    om_model *model = g_new(om_model, 1);
    *model = (om_model){input, NULL, 1};
    return model;
}

om_model *om_model_new(om_input *input, om_error *error)
{
    g_autoptr(om_model) model = new_blank(input);
    model->rates = om_rates_new(input, error);
    return model->rates ? g_steal_pointer(&model) : NULL;
}

bool om_model_can_be_predicted(const om_model *model)
{
    return om_rates_can_be_predicted(model->rates);
}

om_model *om_model_predict(om_input *input, const om_plan_settings *goal, om_deadline *deadline,
                           om_error *error)
{
    if (goal->measured_only)
        return om_model_new(input, error);
    g_autoptr(om_model) model = new_blank(input);
    g_autoptr(om_predictor) predictor =
        om_predictor_new(&input->profile, &input->cluster, deadline);
    /* Any job that comes later may have a floor. */
    model->rates = om_rates_predict(input, predictor, om_model_needs_of(goal, true), error);
    return model->rates && om_predict_require_finished(deadline, error) ? g_steal_pointer(&model)
                                                                        : NULL;
}

om_model *om_model_hold(om_model *model)
{
    model->holders++;
    return model;
}

void om_model_release(om_model *model)
{
    if (!model || --model->holders > 0)
        return;
    om_rates_free(model->rates);
    om_input_free(model->input);
    g_free(model);
}
