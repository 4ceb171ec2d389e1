#include "place/settings.h"

#include <math.h>

#include "base/error.h"

const char *const om_objective_names[] = {"speed", "ips", "energy", "fair", NULL};
const char *const om_policy_names[] = {"mcs", "m", "cs", "c", "random", NULL};
const char *const om_solver_names[] = {"auto", "search", NULL};
const char *const om_status_names[] = {"optimal", "feasible", "time_limit", "interrupted",
                                       "valid",   "invalid",  NULL};

om_plan_settings om_plan_default_settings(void)
{
    return (om_plan_settings){.power_cap_watts = INFINITY,
                              .max_slowdown = 0.05,
                              .time_limit_seconds = 10,
                              .gap = 0.001,
                              .seed = 1,
                              .max_moves = -1,
                              .min_gain = 0.05};
}

om_setting_fault om_plan_find_fault(const om_plan_settings *settings)
{
    const struct {
        bool is_sound;
        om_setting_fault fault;
    } checks[] = {
        {(unsigned)settings->objective <= OM_OBJECTIVE_FAIR,
         {"objective", "there is no such objective"}},
        {(unsigned)settings->policy <= OM_POLICY_RANDOM, {"policy", "there is no such policy"}},
        {(unsigned)settings->solver <= OM_SOLVER_SEARCH, {"solver", "there is no such solver"}},
        {settings->power_cap_watts >= 0,
         {"power_cap_watts", "the power cap must be 0 watts or more"}},
        {settings->max_slowdown >= 0 && settings->max_slowdown < 1,
         {"max_slowdown", "the max slowdown must be a share from 0 to below 1, such as 0.05"}},
        {settings->time_limit_seconds >= 0,
         {"time_limit_seconds", "the time limit must be 0 seconds or more"}},
        {settings->gap >= 0 && settings->gap < 1,
         {"gap", "the gap must be a share from 0 to below 1, such as 0.001"}},
        {settings->min_gain >= 0 && settings->min_gain <= 1000,
         {"min_gain", "the min gain must be a share from 0 to 1000, such as 0.05"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        if (!checks[i].is_sound)
            return checks[i].fault;
    return (om_setting_fault){0};
}

bool om_plan_check_settings(const om_plan_settings *settings, om_error *error)
{
    const char *fault = om_plan_find_fault(settings).text;
    return !fault || om_fail(error, OM_ERROR_SETTINGS, "%s", fault);
}
