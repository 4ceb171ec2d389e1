/* Runs go in rounds over the cells, so that a passing disturbance does not fall on all the runs of
 * one, and so that every cell has a run early. */
#include <math.h>

#include "measure/state.h"
#include "measure/trial.h"

typedef struct {
    om_measurement *measurement;
    om_measure_hooks hooks;
    om_measure_progress *progress;
    om_error *error;
} session;

static const char *name_of(const session *state, int app)
{
    return app == OM_NO_CORUNNER ? NULL : om_names_get(&state->measurement->commands->apps, app);
}

static bool is_settled(const om_measurement *measurement, const om_measured_cell *cell)
{
    const om_measure_settings *settings = &measurement->settings;
    return cell->runs >= settings->least_runs &&
           (cell->runs == 1 || om_measured_cell_spread(cell) <= settings->spread);
}

/* What holds for an app alone holds for the pairs that it is in. */
static om_measured_cell with_solos(const om_measurement *measurement, om_measured_cell cell)
{
    for (int i = 0; i < 1 + (cell.corunner != OM_NO_CORUNNER); i++) {
        const om_measured_cell *solo = &measurement->cells.at[i ? cell.corunner : cell.app];
        cell.failed |= solo->failed;
        cell.cannot_run |= solo->cannot_run;
    }
    return cell;
}

/* At the least. */
static int runs_left(const om_measurement *measurement, const om_measured_cell *cell)
{
    om_measured_cell whole = with_solos(measurement, *cell);
    if (cell->is_left_out || whole.failed || whole.cannot_run ||
        cell->runs >= measurement->settings.most_runs || is_settled(measurement, cell))
        return 0;
    return MAX(measurement->settings.least_runs - cell->runs, 1);
}

static int count_runs_left(const om_measurement *measurement)
{
    int count = 0;
    for (int i = 0; i < measurement->cells.count; i++)
        count += runs_left(measurement, &measurement->cells.at[i]);
    return count;
}

static bool is_cancelled(void *context)
{
    const session *state = context;
    return state->hooks.cancelled(state->hooks.context, state->progress);
}

static om_run_request request_for(const om_measurement *measurement, int app, om_cpus cpus)
{
    return (om_run_request){.arguments = measurement->commands->list.at[app].arguments,
                            .folder = measurement->commands->folder,
                            .cpus = cpus,
                            .timeout_seconds = measurement->settings.timeout_seconds};
}

static void give_up(session *state, om_measured_cell *cell, const om_trial_result *result)
{
    const om_commands *commands = state->measurement->commands;
    int culprit = result->corunner_failed ? cell->corunner : cell->app;
    const char *other = name_of(state, result->corunner_failed ? cell->app : cell->corunner);
    g_autofree char *company = other ? g_strdup_printf("beside '%s'", other) : g_strdup("alone");
    om_error message;
    om_fail_at(&message,
               (om_location){.path = commands->path, .line = commands->list.at[culprit].line},
               "'%s', %s, %s", name_of(state, culprit), company, result->run.fault);
    state->hooks.tell(state->hooks.context, "failed", message.message);
    cell->failed = true;
    state->progress->runs_left = count_runs_left(state->measurement);
}

static bool record(session *state, om_measured_cell *cell, om_trial_result *result)
{
    om_measurement *measurement = state->measurement;
    const om_run_result *run = &result->run;
    const char *corunner = name_of(state, cell->corunner);
    om_observation_field unit = measurement->apps[cell->app].unit;
    om_observation row = {.app = name_of(state, cell->app),
                          .machine = measurement->settings.machine,
                          .mhz = measurement->settings.mhz,
                          .corunners = &corunner,
                          .corunner_count = corunner != NULL,
                          .unit = unit,
                          .value = unit == OM_FIELD_RATE  ? result->rate
                                   : unit == OM_FIELD_IPS ? round(run->count / run->seconds)
                                                          : round(run->seconds * 1e6) / 1e6,
                          .watts = NAN,
                          .package_watts = round(run->joules / run->seconds * 1e3) / 1e3,
                          .unix_seconds = g_get_real_time() / G_USEC_PER_SEC,
                          .line = measurement->commands->list.at[cell->app].line};
    row.package_watts = row.package_watts > 0 ? row.package_watts : NAN;
    if (!(row.value > 0) || !om_observation_is_sound(&row)) {
        g_snprintf(result->run.fault, sizeof result->run.fault, "gave no %s and watts in range",
                   om_observation_field_name(unit));
        give_up(state, cell, result);
        return true;
    }
    if (!state->hooks.sink.add(state->hooks.sink.context, &row, state->error))
        return false;
    state->progress->runs++;
    state->progress->runs_left -= runs_left(measurement, cell);
    om_measured_cell_add(cell, unit, row.value);
    state->progress->runs_left += runs_left(measurement, cell);
    return true;
}

static bool run_once(session *state, om_measured_cell *cell, bool is_recorded)
{
    om_measurement *measurement = state->measurement;
    om_trial trial = {.measured = request_for(measurement, cell->app, measurement->cpus),
                      .rate = measurement->commands->list.at[cell->app].rate,
                      .lead_seconds = measurement->settings.lead_seconds,
                      .cancelled = is_cancelled,
                      .context = state};
    trial.measured.keeps_output = trial.rate;
    trial.measured.rapl = &measurement->rapl;
    if (measurement->apps[cell->app].unit == OM_FIELD_IPS)
        trial.measured.counted = OM_COUNT_INSTRUCTIONS;
    if (cell->corunner != OM_NO_CORUNNER)
        trial.corunner = request_for(measurement, cell->corunner, measurement->corunner_cpus);
    state->progress->app = name_of(state, cell->app);
    state->progress->corunner = name_of(state, cell->corunner);

    om_trial_result result;
    if (!om_trial_run(&trial, &result, state->error))
        return false;
    state->progress->was_cancelled = result.was_cancelled;
    if (result.was_cancelled)
        return true;
    if (*result.run.fault)
        give_up(state, cell, &result);
    return cell->failed || !is_recorded || record(state, cell, &result);
}

/* A first run reads from disk what later ones find in memory. */
static bool warm_up(session *state, int app)
{
    om_measurement *measurement = state->measurement;
    om_measured_cell *solo = &measurement->cells.at[app];
    while (!solo->failed && !state->progress->was_cancelled &&
           measurement->apps[app].warm_ups < measurement->settings.warm_ups) {
        measurement->apps[app].warm_ups++;
        if (!run_once(state, solo, false))
            return false;
    }
    return true;
}

static bool advance(session *state, om_measured_cell *cell)
{
    if (runs_left(state->measurement, cell) == 0)
        return true;
    if (!warm_up(state, cell->app) ||
        (cell->corunner != OM_NO_CORUNNER && !warm_up(state, cell->corunner)))
        return false;
    return state->progress->was_cancelled || runs_left(state->measurement, cell) == 0 ||
           run_once(state, cell, true);
}

static char *list_cpus(const om_cpus *cpus)
{
    GString *list = g_string_new(NULL);
    for (int cpu = om_cpus_next(cpus, 0); cpu >= 0; cpu = om_cpus_next(cpus, cpu + 1))
        g_string_append_printf(list, "%s%d", list->len ? "," : "", cpu);
    return g_string_free(list, FALSE);
}

static void introduce(const session *state)
{
    const om_measurement *measurement = state->measurement;
    g_autofree char *own = list_cpus(&measurement->cpus);
    g_autofree char *other = list_cpus(&measurement->corunner_cpus);
    g_autofree char *text = g_strdup_printf(
        "on CPU %s%s%s; %s; %s", own, *other ? ", with co-runners on CPU " : "", other,
        measurement->has_counters ? "instructions can be counted" : "no hardware counters",
        measurement->rapl.packages.count > 0 ? "watts from RAPL"
        : measurement->rapl.is_forbidden     ? "no watts, since this user cannot read RAPL"
                                             : "no RAPL, so no watts");
    state->hooks.tell(state->hooks.context, "measuring", text);
    if (measurement->rows_passed_over == 0)
        return;
    g_autofree char *warning =
        g_strdup_printf("%s: rows that are not solos or pairs of the commands on this machine type "
                        "and clock are passed over: %d",
                        measurement->settings.only, measurement->rows_passed_over);
    state->hooks.tell(state->hooks.context, "warning", warning);
}

static void sum_up(const session *state)
{
    const om_measurement *measurement = state->measurement;
    om_measure_progress *progress = state->progress;
    const om_measured_cell *worst = NULL;
    for (int i = 0; i < measurement->cells.count; i++) {
        const om_measured_cell *cell = &measurement->cells.at[i];
        if (cell->is_left_out)
            continue;
        progress->cells++;
        om_measured_cell whole = with_solos(measurement, *cell);
        bool is_done = whole.cannot_run || is_settled(measurement, cell);
        bool is_noisy = !is_done && cell->runs >= measurement->settings.most_runs;
        progress->settled += is_done;
        progress->unsettled += is_noisy;
        progress->failed += !is_done && !is_noisy && whole.failed;
        if (is_noisy && (!worst || om_measured_cell_spread(cell) > om_measured_cell_spread(worst)))
            worst = cell;
    }
    if (!worst)
        return;
    const char *corunner = name_of(state, worst->corunner);
    g_autofree char *text = g_strdup_printf(
        "the widest spread is %.1f%%, for '%s' %s%s%s; a higher --max-runs adds runs to such cells",
        100 * om_measured_cell_spread(worst), name_of(state, worst->app),
        corunner ? "beside '" : "alone", corunner ? corunner : "", corunner ? "'" : "");
    state->hooks.tell(state->hooks.context, "warning", text);
}

bool om_measurement_run(om_measurement *measurement, om_measure_hooks hooks,
                        om_measure_progress *progress, om_error *error)
{
    session state = {measurement, hooks, progress, error};
    *progress = (om_measure_progress){.runs_left = count_runs_left(measurement)};
    if (!om_measurement_choose_units(measurement, error))
        return false;
    introduce(&state);
    /* A round takes the cells that have no more runs than its number, so a resumed one goes on. */
    for (int round = 0; progress->runs_left > 0 && !progress->was_cancelled; round++)
        for (int i = 0; i < measurement->cells.count && !progress->was_cancelled; i++)
            if (measurement->cells.at[i].runs <= round &&
                !advance(&state, &measurement->cells.at[i]))
                return false;
    sum_up(&state);
    return true;
}
