#include "place/forecast.h"

#include "profile/predict/queries.h"

static bool has_floors(const om_cluster *cluster)
{
    for (int j = 0; j < cluster->jobs.count; j++)
        if (cluster->jobs.at[j].min_speed > 0)
            return true;
    return false;
}

static bool predict(om_forecast *forecast, const om_input *input, om_error *error)
{
    forecast->predictor = om_predictor_new(&input->profile, &input->cluster, &forecast->deadline);
    forecast->rates = om_rates_predict(input, forecast->predictor, forecast->needs, error);
    if (!forecast->deadline.interrupted)
        return forecast->rates;
    g_clear_pointer(&forecast->predictor, om_predictor_free);
    g_clear_pointer(&forecast->rates, om_rates_free);
    return true;
}

om_forecast *om_forecast_new(const om_input *input, const om_plan_settings *settings,
                             bool sets_caps, om_error *error)
{
    g_autoptr(om_forecast) forecast = g_new0(om_forecast, 1);
    forecast->deadline = om_predict_deadline(
        &(om_predict_settings){.cancelled = settings->cancelled, .context = settings->context});
    forecast->needs = om_model_needs_of(settings, has_floors(&input->cluster));
    forecast->needs.has_cap |= sets_caps;
    forecast->needs.needs_watts |= sets_caps && input->profile.watts.count > 0;
    if (!settings->measured_only && !predict(forecast, input, error))
        return NULL;
    if (!forecast->rates)
        forecast->rates = om_rates_new(input, error);
    if (!forecast->rates)
        return NULL;
    forecast->rates->was_fit_cancelled = forecast->deadline.interrupted;
    return g_steal_pointer(&forecast);
}

void om_forecast_free(om_forecast *forecast)
{
    if (!forecast)
        return;
    om_rates_free(forecast->rates);
    om_predictor_free(forecast->predictor);
    g_free(forecast);
}
