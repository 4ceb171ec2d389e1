/* Making a plan: solve, check, and say honestly how good it is. */
#include "place/plan.h"

#include <oppmap/limits.h>

#include "place/admit.h"
#include "profile/watts.h"

static void judge(om_plan_summary *summary, const om_solver *solver, const om_answer *answer)
{
    /* The two are summed in different orders, so rounding may put the bound a hair past the
     * value. */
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

static void note_predictions(om_plan *plan, const om_rates *rates)
{
    const om_plan_summary *summary = &plan->audit.summary;
    if (summary->predicted_tasks > 0)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf("the speeds of %d of the %d placed tasks rest on predictions%s",
                            summary->predicted_tasks, summary->tasks - summary->unplaced,
                            rates->slow
                                ? "; each min_speed is held against the low end of their intervals"
                                : ""));
    if (summary->predicted_watts_nodes > 0)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf("the watts of %d of the %d nodes in use rest on predictions%s",
                            summary->predicted_watts_nodes, summary->nodes_used,
                            rates->unhindered
                                ? "; for the cap they are the high ends of their intervals"
                                : ""));
    if (rates->has_too_many_pairs)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf("no pair is predicted, as more are unknown than the limit of %d",
                            OM_MAX_PREDICTED_PAIRS));
    if (rates->has_too_many_apps)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf(
                "nothing is predicted, as the profiles have more apps than the limit of %d",
                OM_MAX_PREDICTED_APPS));
    if (rates->was_fit_cancelled)
        g_ptr_array_add(plan->notes, g_strdup("nothing is predicted, as the fit was interrupted"));
}

void om_plan_note_assumptions(om_plan *plan, const om_rates *rates)
{
    note_predictions(plan, rates);
    int assumed = plan->audit.summary.assumed_tasks;
    if (assumed > 0 && !rates->has_pairs)
        g_ptr_array_add(plan->notes, g_strdup("the profiles have no pair rows, so tasks that share "
                                              "a node are assumed not to slow each other"));
    else if (assumed > 0)
        g_ptr_array_add(plan->notes,
                        g_strdup_printf("%d of the tasks run beside an app that they were not "
                                        "measured with; their worst known slowdown is assumed",
                                        assumed));
}

static void write_notes(om_plan *plan, const om_solver *solver, const om_answer *answer)
{
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {!solver->admitted_all_it_can && !om_admit_is_whole(&solver->merge.coarse),
         "it is not proven that no plan places more tasks"},
        {solver->settings.max_moves >= 0 && plan->transition &&
             plan->transition->departures > solver->settings.max_moves,
         "the current placement breaks rules, and mending that takes more moves than the limit"},
        {answer->slow_jobs > 0, "some jobs already run slower than a fresh plan would allow; they "
                                "get no slower, and a min gain of 0 tries to speed them up"},
        {answer->has_other_reference,
         "the fastest plan lowers clocks by more than the slowdown allows, so slowdown is measured "
         "from the fastest that does not"},
        {solver->run.glpk_failed,
         "GLPK failed, so the plan was finished by search alone and its bound may be weak"},
    };
    om_plan_note_assumptions(plan, solver->rates);
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (notes[i].applies)
            g_ptr_array_add(plan->notes, g_strdup(notes[i].text));
    g_ptr_array_add(plan->notes, NULL);
}

bool om_plan_require_empty_watts(const om_plan *plan, const om_plan_settings *settings,
                                 om_error *error)
{
    const char *purpose = om_settings_watts_purpose(settings);
    return !purpose || plan->audit.unknown_empty < 0 ||
           om_watts_fail_empty(&plan->input->cluster, plan->audit.unknown_empty,
                               settings->power_down, purpose, error);
}

bool om_plan_require_valid(const om_plan *plan, om_error *error)
{
    const om_violation *first = plan->audit.violations.at;
    return plan->audit.violations.count == 0 ||
           om_fail(error, OM_ERROR_INTERNAL, "internal fault: the plan breaks the rule %s: %s",
                   first->rule, first->text);
}

om_plan *om_plan_new(const om_rates *rates, const om_plan_settings *settings, om_layout placement,
                     double *floors)
{
    om_plan *plan = g_new0(om_plan, 1);
    plan->input = rates->input;
    plan->power_down = settings->power_down;
    plan->notes = g_ptr_array_new_with_free_func(g_free);
    plan->placement = placement;
    plan->floors = floors;
    om_check(&plan->audit, rates, settings, &plan->placement, floors);
    om_average_add(&plan->average, &rates->input->cluster, &plan->audit);
    return plan;
}

void om_plan_hold_against(om_plan *plan, const om_rates *rates, const om_plan_settings *settings,
                          const om_layout *current, double max_moves)
{
    g_auto(om_audit) before;
    om_check(&before, rates, settings, current, NULL);
    plan->transition = om_transition_new(plan->input, (om_audited){current, &before},
                                         (om_audited){&plan->placement, &plan->audit}, max_moves);
}

om_plan *om_plan_from_solver(om_solver *solver, om_policy policy, bool with_bound, om_error *error)
{
    g_auto(om_answer) answer = {0};
    if (!om_solver_answer(solver, policy, with_bound, &answer, error))
        return NULL;
    const om_problem *jobs = &solver->posed.problem;
    g_autoptr(om_plan) plan = om_plan_new(solver->rates, &solver->settings, answer.placement,
                                          g_steal_pointer(&answer.floors));
    answer.placement = (om_layout){0};
    if (solver->input->current)
        om_plan_hold_against(plan, solver->rates, &solver->settings, &solver->posed.current,
                             jobs->terms.max_moves);
    if (!om_plan_require_empty_watts(plan, &solver->settings, error) ||
        !om_plan_require_valid(plan, error))
        return NULL;

    om_plan_summary *summary = &plan->audit.summary;
    summary->policy = policy;
    judge(summary, solver, &answer);
    write_notes(plan, solver, &answer);
    if (plan->transition)
        om_transition_order(plan->transition, jobs);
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
        om_baseline_measure(&plan->baseline, solver);
        summary->gain_over_random = om_summary_gain(summary, plan->baseline.summary.value);
    }
    return plan;
}

void om_plan_free(om_plan *plan)
{
    if (!plan)
        return;
    om_layout_clear(&plan->placement);
    om_audit_clear(&plan->audit);
    om_average_clear(&plan->average);
    om_average_clear(&plan->baseline);
    g_free(plan->floors);
    g_free(plan->reasons);
    om_transition_free(plan->transition);
    g_ptr_array_unref(plan->notes);
    om_received_free(plan->received);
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

const om_changes *om_plan_changes(const om_plan *plan)
{
    if (plan->received)
        return plan->received->has_changes ? &plan->received->changes : NULL;
    return plan->transition ? &plan->transition->changes : NULL;
}
