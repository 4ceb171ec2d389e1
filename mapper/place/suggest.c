/* Thompson sampling: a cell is worth measuring if it is in doubt, and the best plan would use it in
 * many of the ways that things may be. */
#include <oppmap/suggest.h>

#include "place/solver.h"
#include "place/stakes.h"
#include "profile/predict/queries.h"

enum {
    MOST_WORLDS = 32,
    LEAST_WORLDS = 4,
    CELLS_IN_ALL_WORLDS = 8000000,
};

typedef struct {
    om_suggestions result;
    OM_VECTOR(om_suggestion) rows;
    GPtrArray *notes;
} advice;

static bool add_plan(om_stakes *stakes, om_solver *parent, const om_rates *rates, double share,
                     om_error *error)
{
    om_solver *solver =
        om_solver_fork_with(parent, rates, &parent->settings, (om_pose_options){0}, share, error);
    g_auto(om_answer) answer = {0};
    bool is_solved = solver && om_solver_answer(solver, OM_POLICY_MCS, false, &answer, error);
    if (is_solved)
        om_stakes_add_plan(stakes, &answer.placement);
    om_solver_rejoin(parent, solver);
    return is_solved;
}

/* Cells in a model of the planned apps, and in `unknown` those of them that nobody measured. */
static double count_cells(const om_forecast *forecast, double *unknown)
{
    const om_rates *rates = forecast->rates;
    const om_input *input = rates->input;
    double cells = 0;
    for (int s = 0; s < input->profile.settings.count; s++) {
        bool is_shared =
            input->cluster.machines.at[input->profile.settings.at[s].machine].slots > 1;
        for (int app = 0; app < rates->app_count && rates->settings[s].apps; app++) {
            const om_app_rates *entry = &rates->settings[s].apps[app];
            cells += is_shared ? 1 + rates->app_count : 1;
            *unknown += !om_profile_find(&input->profile, s, input->profile_app[app], NULL, 0) ||
                        entry->assumed || entry->predicted ||
                        (forecast->needs.needs_watts && entry->has_predicted_watts);
        }
    }
    return cells;
}

static bool try_worlds(om_stakes *stakes, om_solver *solver, om_error *error)
{
    const om_forecast *forecast = solver->forecast;
    double unknown = 0;
    double cells = count_cells(forecast, &unknown);
    if (unknown == 0)
        return true;
    int worlds = (int)CLAMP(CELLS_IN_ALL_WORLDS / cells, LEAST_WORLDS, MOST_WORLDS);
    if (!add_plan(stakes, solver, solver->rates, 1.0 / (worlds + 1), error))
        return false;
    for (int left = worlds; left > 0 && !om_deadline_passed(&solver->run.deadline); left--) {
        unsigned world = (unsigned)om_random_next(&solver->run.random) | 1;
        g_autoptr(om_rates) rates =
            om_rates_imagine(solver->input, forecast->predictor, forecast->needs, world, error);
        /* A world in which the settings cannot be met has no plan to learn from. */
        if (rates)
            add_plan(stakes, solver, rates, 1.0 / left, error);
    }
    for (int i = 0; i < stakes->stakes.count; i++)
        stakes->stakes.at[i].stake /= stakes->plans;
    return true;
}

static int compare_stakes(const void *a, const void *b)
{
    const om_stake *x = a;
    const om_stake *y = b;
    if (x->stake != y->stake)
        return OM_COMPARE(y->stake, x->stake);
    if (x->run.setting != y->run.setting)
        return OM_COMPARE(x->run.setting, y->run.setting);
    return x->run.app != y->run.app ? OM_COMPARE(x->run.app, y->run.app)
                                    : OM_COMPARE(x->run.other, y->run.other);
}

static const char *reason_for(om_estimate rate)
{
    if (rate.source == OM_UNKNOWN)
        return "too little data";
    if (rate.source == OM_MEASURED)
        return "watts are predicted";
    return rate.value == 0 ? "kept apart for now" : "rate is predicted";
}

static om_setting top_of(const om_cluster *cluster, int machine)
{
    const om_machine *type = &cluster->machines.at[machine];
    om_setting top = {machine, 0};
    for (int i = 0; i < type->clock_count; i++)
        top.mhz = MAX(top.mhz, cluster->listed_mhz.at[type->first_clock + i]);
    return top;
}

static om_suggestion describe(const om_stakes *stakes, om_stake stake)
{
    const om_profile *profile = &stakes->forecast->rates->input->profile;
    om_setting setting = stake.run.setting < 0 ? top_of(&stakes->forecast->rates->input->cluster,
                                                        -1 - stake.run.setting)
                                               : profile->settings.at[stake.run.setting];
    om_estimate rate = om_stakes_rate(stakes, stake.run);
    om_query query = {om_names_get(&profile->app_names, stake.run.app),
                      om_names_get(&profile->machine_names, setting.machine), setting.mhz,
                      stake.run.other < 0 ? ""
                                          : om_names_get(&profile->app_names, stake.run.other)};
    return (om_suggestion){query, rate, stake.stake, (double)stake.plans / MAX(stakes->plans, 1),
                           reason_for(rate)};
}

static void write_notes(advice *made, const om_solver *solver)
{
    const om_run *run = &solver->run;
    if (run->deadline.timed_out || run->deadline.interrupted)
        g_ptr_array_add(made->notes,
                        (char *)"the trial plans were cut short, so the order is rough");
    if (solver->rates->has_too_many_pairs)
        g_ptr_array_add(made->notes, (char *)"too many pairs are unknown to try them out, so only "
                                             "those that plans use as it is are listed");
    if (made->rows.count == 0)
        g_ptr_array_add(made->notes, (char *)"no plan rests on a cell that nobody measured");
    g_ptr_array_add(made->notes, NULL);
}

om_suggestions *om_suggest(const om_input *input, const om_plan_settings *settings, int most,
                           om_error *error)
{
    if (most < 1 || settings->measured_only) {
        om_fail(error, OM_ERROR_SETTINGS,
                most < 1 ? "ask for 1 suggestion or more" : "suggestions need predictions");
        return NULL;
    }
    g_autoptr(om_solver) solver = om_input_refuse_current(input, error) &&
                                          om_profile_require_predictable(&input->profile, error)
                                      ? om_solver_new(input, settings, error)
                                      : NULL;
    if (!solver || !om_predict_require_finished(&solver->forecast->deadline, error))
        return NULL;
    g_auto(om_stakes) stakes = {.forecast = solver->forecast};
    if (!try_worlds(&stakes, solver, error))
        return NULL;
    om_stakes_add_strangers(&stakes);

    advice *made = g_new0(advice, 1);
    made->notes = g_ptr_array_new();
    om_vector_sort(stakes.stakes, compare_stakes);
    for (int i = 0; i < MIN(most, stakes.stakes.count); i++)
        om_vector_push(made->rows, describe(&stakes, stakes.stakes.at[i]));
    write_notes(made, solver);
    made->result =
        (om_suggestions){made->rows.at, made->rows.count, (const char *const *)made->notes->pdata};
    return &made->result;
}

void om_suggestions_free(om_suggestions *suggestions)
{
    advice *made = (advice *)suggestions;
    if (!made)
        return;
    g_free(made->rows.at);
    g_ptr_array_unref(made->notes);
    g_free(made);
}
