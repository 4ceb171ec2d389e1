#include <oppmap/plan.h>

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

bool om_plan_check_settings(const om_plan_settings *settings, om_error *error)
{
    const char *fault = NULL;
    if ((unsigned)settings->objective > OM_OBJECTIVE_FAIR)
        fault = "there is no such objective";
    else if ((unsigned)settings->policy > OM_POLICY_RANDOM)
        fault = "there is no such policy";
    else if ((unsigned)settings->solver > OM_SOLVER_SEARCH)
        fault = "there is no such solver";
    else if (!(settings->power_cap_watts >= 0))
        fault = "the power cap must be 0 watts or more";
    else if (!(settings->max_slowdown >= 0 && settings->max_slowdown < 1))
        fault = "the max slowdown must be a share from 0 to below 1, such as 0.05";
    else if (!(settings->time_limit_seconds >= 0))
        fault = "the time limit must be 0 seconds or more";
    else if (!(settings->gap >= 0 && settings->gap < 1))
        fault = "the gap must be a share from 0 to below 1, such as 0.001";
    else if (!(settings->min_gain >= 0 && settings->min_gain <= 1000))
        fault = "the min gain must be a share from 0 to 1000, such as 0.05";
    return !fault || om_fail(error, OM_ERROR_SETTINGS, "%s", fault);
}
