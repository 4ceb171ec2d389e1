/* Scoring a placement that someone else made. */
#include "place/forecast.h"
#include "place/plan.h"
#include "place/roster_layout.h"
#include "profile/watts.h"

static void check_rows(om_plan *plan, const om_roster *roster)
{
    const om_input *input = plan->input;
    for (int i = 0; i < roster->strays.count; i++) {
        g_autofree char *fault = om_roster_describe(&input->cluster, &roster->strays.at[i]);
        om_audit_flag(&plan->audit, OM_RULE_TASKS, NULL, -1, "line %d: %s",
                      roster->strays.at[i].line, fault);
    }
    for (int g = 0; g < plan->placement.groups.count; g++) {
        const om_group *group = &plan->placement.groups.at[g];
        int given = roster->mhz[group->first_node];
        int nearest = om_profile_mhz(&input->profile, group->setting);
        if (om_clock_is_off(given, nearest))
            om_audit_flag(&plan->audit, OM_RULE_CLOCK, group, -1,
                          "its type has no clock of %d MHz; it is scored at %d", given, nearest);
    }
}

om_plan *om_plan_check(const om_input *input, const char *path, const om_plan_settings *settings,
                       om_error *error)
{
    if (!om_plan_check_settings(settings, error) || !om_input_require_cluster(input, error))
        return NULL;
    g_autoptr(om_roster) roster = om_roster_read(&input->cluster, om_file(path), error);
    g_autoptr(om_forecast) forecast =
        roster ? om_forecast_new(input, settings, false, error) : NULL;
    if (!forecast)
        return NULL;
    const om_rates *rates = forecast->rates;

    om_layout placement = {0};
    om_roster_layout(input, roster, &placement, NULL);
    g_autoptr(om_plan) plan = om_plan_new(rates, settings, placement, NULL);
    check_rows(plan, roster);
    if (input->current) {
        g_auto(om_layout) current = {0};
        om_roster_layout(input, input->current, &current, NULL);
        om_plan_hold_against(plan, rates, settings, &current,
                             settings->max_moves < 0 ? INFINITY : (double)settings->max_moves);
    }
    const char *purpose = om_settings_watts_purpose(settings);
    if (purpose && isnan(plan->audit.summary.watts) &&
        !(om_watts_require(rates, purpose, error) &&
          om_plan_require_empty_watts(plan, settings, error)))
        return NULL;

    plan->audit.summary.status =
        plan->audit.violations.count > 0 ? OM_STATUS_INVALID : OM_STATUS_VALID;
    om_plan_note_assumptions(plan, rates);
    g_ptr_array_add(plan->notes, NULL);
    return g_steal_pointer(&plan);
}

const om_violation *om_plan_violations(const om_plan *plan, int *count)
{
    *count = plan->audit.violations.count;
    return plan->audit.violations.at;
}
