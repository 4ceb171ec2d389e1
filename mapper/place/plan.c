/* Making a plan: solve, check, and say honestly how good it is. */
#include "place/plan.h"

#include "place/admit.h"
#include "place/baseline.h"
#include "place/reason.h"
#include "profile/watts.h"

static void judge(om_plan_summary *summary, const om_solver *solver, const om_answer *answer)
{
    /* The two are summed in different orders, so rounding may put the bound a hair past the value.
     */
    double value = summary->value;
    bool is_least = summary->objective == OM_OBJECTIVE_ENERGY;
    bool is_rounding = fabs(answer->bound - value) <= 1e-9 * value;
    summary->bound = isnan(value) ? NAN : is_rounding ? value : answer->bound;
    double low = is_least ? summary->bound : value;
    double high = is_least ? value : summary->bound;
    summary->gap = high > 0 ? 1 - low / high : 0;

    const om_run *run = &solver->run;
    if (answer->is_proven && om_run_is_near(run, OM_GOAL_VALUE, 1 - summary->gap + 1e-12, 1))
        summary->status = OM_STATUS_OPTIMAL;
    else if (run->deadline.interrupted)
        summary->status = OM_STATUS_INTERRUPTED;
    else
        summary->status = run->deadline.timed_out ? OM_STATUS_TIME_LIMIT : OM_STATUS_FEASIBLE;
}

static void write_notes(om_plan *plan, const om_solver *solver)
{
    const om_plan_summary *summary = &plan->audit.summary;
    if (summary->assumed_tasks > 0 && !solver->rates->has_pairs)
        g_ptr_array_add(plan->notes,
                        g_strdup("the profiles have no pair rows, so tasks that share a "
                                 "node are assumed not to slow each other"));
    else if (summary->assumed_tasks > 0)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf("%d of the tasks run beside an app that they were not measured "
                            "with; their worst known slowdown is assumed",
                            summary->assumed_tasks));
    if (summary->unplaced > 0 && !solver->admitted_all_it_can &&
        !om_admit_is_whole(&solver->merge.coarse))
        g_ptr_array_add(plan->notes, g_strdup("it is not proven that no plan places more tasks"));
    if (solver->run.glpk_failed)
        g_ptr_array_add(plan->notes,
                        g_strdup("GLPK failed, so the plan was finished by search alone "
                                 "and its bound may be weak"));
    g_ptr_array_add(plan->notes, NULL);
}

static bool accept(const om_plan *plan, const om_plan_settings *settings, om_error *error)
{
    const om_audit *audit = &plan->audit;
    const char *purpose = om_settings_watts_purpose(settings);
    if (purpose && audit->unknown_empty >= 0)
        return om_watts_fail_empty(&plan->input->cluster, audit->unknown_empty,
                                   settings->power_down, purpose, error);
    return audit->violations->len == 0 ||
           om_fail(error, OM_ERROR_INTERNAL, "internal fault: the plan failed its check: %s",
                   (const char *)audit->violations->pdata[0]);
}

om_plan *om_plan_from_solver(om_solver *solver, om_policy policy, bool with_bound, om_error *error)
{
    g_auto(om_answer) answer = {0};
    if (!om_solver_answer(solver, policy, with_bound, &answer, error))
        return NULL;
    g_autoptr(om_plan) plan = g_new0(om_plan, 1);
    plan->input = solver->input;
    plan->power_down = solver->settings.power_down;
    plan->notes = g_ptr_array_new_with_free_func(g_free);
    plan->placement = answer.placement;
    answer.placement = (om_layout){0};
    om_check(&plan->audit, solver->rates, &solver->settings, &plan->placement, answer.floors);
    if (!accept(plan, &solver->settings, error))
        return NULL;

    om_plan_summary *summary = &plan->audit.summary;
    summary->policy = policy;
    summary->gain_over_random = NAN;
    judge(summary, solver, &answer);
    write_notes(plan, solver);
    if (summary->unplaced > 0)
        plan->reasons = om_reasons(solver, &plan->placement, &plan->audit);
    return g_steal_pointer(&plan);
}

om_plan *om_plan_solve(const om_input *input, const om_plan_settings *settings, om_error *error)
{
    double start = om_clock_seconds();
    g_autoptr(om_solver) solver = om_solver_new(input, settings, error);
    om_plan *plan = solver ? om_plan_from_solver(solver, settings->policy, true, error) : NULL;
    if (!plan)
        return NULL;
    om_plan_summary *summary = &plan->audit.summary;
    summary->solve_seconds = om_clock_seconds() - start;
    if (settings->compare_with_random) {
        g_auto(om_average) baseline = {0};
        om_baseline_measure(&baseline, solver);
        summary->gain_over_random = om_baseline_gain(&baseline, summary);
    }
    return plan;
}

void om_plan_free(om_plan *plan)
{
    if (!plan)
        return;
    om_layout_clear(&plan->placement);
    om_audit_clear(&plan->audit);
    g_free(plan->reasons);
    g_ptr_array_unref(plan->notes);
    g_free(plan->runs);
    for (int g = 0; g < plan->groups.count; g++)
        g_free((char *)plan->groups.at[g].nodes);
    g_free(plan->groups.at);
    g_free(plan->members);
    g_free(plan);
}

const om_plan_summary *om_plan_get_summary(const om_plan *plan)
{
    return &plan->audit.summary;
}

const char *const *om_plan_notes(const om_plan *plan)
{
    return (const char *const *)plan->notes->pdata;
}
