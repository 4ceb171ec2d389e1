/* Setting up a measurement: its CPUs, cells and units, and what earlier rows have done of it. */
#include "measure/state.h"

#include "base/name.h"
#include "cluster/cluster.h"

om_measure_settings om_measure_default_settings(void)
{
    return (om_measure_settings){.mhz = -1,
                                 .least_runs = 3,
                                 .most_runs = 10,
                                 .warm_ups = 1,
                                 .spread = 0.02,
                                 .timeout_seconds = 600,
                                 .lead_seconds = 0.2,
                                 .sysfs = "/sys"};
}

static bool check_settings(const om_measure_settings *settings, om_error *error)
{
    const char *fault = NULL;
    if (!settings->machine)
        fault = "give --machine, the name of this machine's type";
    else if (settings->mhz > 0 &&
             (settings->mhz < OM_MHZ_RANGE.least || settings->mhz > OM_MHZ_RANGE.most))
        fault = "--mhz must be from 10 to 100000";
    else if (settings->least_runs < 1 || settings->most_runs < 1 || settings->least_runs > 1000)
        fault = "--min-runs must be from 1 to 1000, and --max-runs 1 or more";
    else if (settings->spread < 0 || settings->spread >= 1)
        fault = "--spread is a share below 1, such as 0.02 or 2%";
    else if (settings->timeout_seconds <= 0 || settings->lead_seconds < 0)
        fault = "--timeout must be above 0, and --lead 0 or more";
    else if (settings->is_solo && settings->corunner_cpus)
        fault = "--corunner-cpus does not go with --solo";
    return fault ? om_fail(error, OM_ERROR_SETTINGS, "%s", fault)
                 : om_name_check_option("machine", settings->machine, error);
}

static bool choose_cpus(om_measurement *measurement, om_error *error)
{
    const om_measure_settings *settings = &measurement->settings;
    om_cpus *own = &measurement->cpus;
    om_cpus *other = &measurement->corunner_cpus;
    if ((settings->cpus && !om_cpus_parse(own, "cpus", settings->cpus, error)) ||
        (settings->corunner_cpus &&
         !om_cpus_parse(other, "corunner-cpus", settings->corunner_cpus, error)))
        return false;
    int cpu = 0;
    if (!settings->cpus && (cpu = om_cpus_find_neighbour(other, settings->sysfs)) >= 0)
        om_cpus_add(own, cpu);
    if (cpu >= 0 && !settings->corunner_cpus && !settings->is_solo &&
        (cpu = om_cpus_find_neighbour(own, settings->sysfs)) >= 0)
        om_cpus_add(other, cpu);
    return cpu >= 0 || om_fail(error, OM_ERROR_SETTINGS,
                               "no CPU is left for the second of a pair; give --solo, or name a "
                               "CPU to share in both --cpus and --corunner-cpus");
}

om_measurement *om_measurement_new(const om_commands *commands, const om_measure_settings *settings,
                                   om_error *error)
{
    int count = commands->list.count;
    g_autoptr(om_measurement) measurement = g_new(om_measurement, 1);
    *measurement = (om_measurement){commands, *settings, .apps = g_new0(om_measured_app, count)};
    measurement->settings.least_runs = MIN(settings->least_runs, settings->most_runs);
    measurement->settings.mhz = MAX(settings->mhz, 0);
    if (!check_settings(settings, error) || !choose_cpus(measurement, error))
        return NULL;
    measurement->has_counters = om_counter_works(OM_COUNT_INSTRUCTIONS, &measurement->cpus);
    om_rapl_open(&measurement->rapl, settings->sysfs);
    for (int corunner = OM_NO_CORUNNER; corunner < (settings->is_solo ? 0 : count); corunner++)
        for (int app = 0; app < count; app++)
            om_vector_push(measurement->cells, (om_measured_cell){app, .corunner = corunner});
    return !settings->only || om_measurement_select(measurement, error)
               ? g_steal_pointer(&measurement)
               : NULL;
}

void om_measurement_free(om_measurement *measurement)
{
    if (!measurement)
        return;
    om_rapl_clear(&measurement->rapl);
    g_free(measurement->apps);
    g_free(measurement->cells.at);
    g_free(measurement);
}

void om_measured_cell_add(om_measured_cell *cell, om_observation_field unit, double value)
{
    double rate = unit == OM_FIELD_SECONDS ? 1 / value : value;
    double distance = rate - cell->mean;
    cell->mean += distance / ++cell->runs;
    cell->squares += distance * (rate - cell->mean);
}

double om_measured_cell_spread(const om_measured_cell *cell)
{
    return cell->runs < 2 ? INFINITY
                          : sqrt(cell->squares / (cell->runs - 1) / cell->runs) / cell->mean;
}

om_measured_cell *om_measurement_cell(om_measurement *measurement, int app, int corunner)
{
    int index = (corunner + 1) * measurement->commands->list.count + app;
    return index < measurement->cells.count ? &measurement->cells.at[index] : NULL;
}

om_measured_cell *om_measurement_find(om_measurement *measurement, const om_observation *row)
{
    const om_keys *apps = &measurement->commands->apps;
    int app = om_names_find(apps, row->app);
    int corunner = row->corunner_count ? om_names_find(apps, row->corunners[0]) : OM_NO_CORUNNER;
    bool is_ours = app >= 0 && row->corunner_count == (corunner >= 0) &&
                   row->mhz == measurement->settings.mhz &&
                   strcmp(row->machine, measurement->settings.machine) == 0;
    return is_ours ? om_measurement_cell(measurement, app, corunner) : NULL;
}

static bool recall(void *context, const om_observation *row, om_error *error)
{
    om_measurement *measurement = context;
    const om_measure_settings *settings = &measurement->settings;
    if (strcmp(row->machine, settings->machine) == 0 && (row->mhz > 0) != (settings->mhz > 0))
        return om_fail(error, OM_ERROR_INPUT, "the earlier rows of '%s' have %s", row->machine,
                       row->mhz > 0 ? "clocks, so give --mhz" : "no clock, so leave out --mhz");
    int app = om_names_find(&measurement->commands->apps, row->app);
    if (app >= 0)
        measurement->apps[app].unit = row->unit;
    om_measured_cell *cell = om_measurement_find(measurement, row);
    if (cell && row->value == 0)
        cell->cannot_run = true;
    else if (cell)
        om_measured_cell_add(cell, row->unit, row->value);
    return true;
}

om_observation_sink om_measurement_history(om_measurement *measurement)
{
    return (om_observation_sink){recall, measurement};
}

static om_observation_field choose_unit(const om_measurement *measurement, int app)
{
    om_measure_unit asked = measurement->settings.unit;
    if (measurement->commands->list.at[app].rate)
        return OM_FIELD_RATE;
    if (asked != OM_MEASURE_ANY_UNIT)
        return asked == OM_MEASURE_IPS ? OM_FIELD_IPS : OM_FIELD_SECONDS;
    return measurement->has_counters && measurement->apps[app].unit != OM_FIELD_SECONDS
               ? OM_FIELD_IPS
               : OM_FIELD_SECONDS;
}

bool om_measurement_choose_units(om_measurement *measurement, om_error *error)
{
    const om_commands *commands = measurement->commands;
    if (measurement->settings.unit == OM_MEASURE_IPS && !measurement->has_counters)
        return om_fail(error, OM_ERROR_SYSTEM,
                       "instructions cannot be counted on these CPUs, or not by this user; leave "
                       "out --unit to take run times");
    for (int app = 0; app < commands->list.count; app++) {
        om_observation_field earlier = measurement->apps[app].unit;
        om_observation_field unit = measurement->apps[app].unit = choose_unit(measurement, app);
        if (earlier != OM_FIELD_APP && earlier != unit)
            return om_fail_at(
                error, (om_location){.path = commands->path, .line = commands->list.at[app].line},
                "'%s' would be measured in %s, but its earlier rows are in %s, and one app keeps "
                "one unit",
                om_names_get(&commands->apps, app), om_observation_field_name(unit),
                om_observation_field_name(earlier));
    }
    return true;
}
