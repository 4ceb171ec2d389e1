#include "profile/model.h"

om_model *om_model_new(om_input *input, om_error *error)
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

    g_autoptr(om_model) model = g_new(om_model, 1);
    *model = (om_model){input, om_rates_new(input, error), 1};
    return model->rates ? g_steal_pointer(&model) : NULL;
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
