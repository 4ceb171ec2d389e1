#include <unistd.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "measure/measure.h"
#include "service/outlet.h"

enum {
    BAR_WIDTH = 20,
    NAME_WIDTH = 14 /* so that the line fits 80 columns, and can be drawn over */
};

typedef struct {
    om_measure_settings settings;
    const char *output;
} options;

#define AT(member) offsetof(options, member)

static const char *const UNITS[] = {"auto", "ips", "seconds", NULL};

static const om_option OPTIONS[] = {
    {"machine", OM_WORD, AT(settings.machine), "NAME", NULL, "This machine's type; required"},
    {"mhz", OM_WHOLE, AT(settings.mhz), "N", NULL, "The clock that it has been set to"},
    {"output", OM_WORD, AT(output), "FILE", NULL,
     "Append to this, not profiles.csv beside the commands; - prints"},
    {"unit", OM_ONE_WORD, AT(settings.unit), "NAME", UNITS, "For commands with no rate_pattern"},
    {"solo", OM_FLAG, AT(settings.is_solo), NULL, NULL, "Measure no pairs"},
    {"only", OM_WORD, AT(settings.only), "FILE", NULL, "Measure only the cells in this table"},
    {"cpus", OM_WORD, AT(settings.cpus), "LIST", NULL, "For the measured command, such as 0,2-3"},
    {"corunner-cpus", OM_WORD, AT(settings.corunner_cpus), "LIST", NULL, "For its co-runner"},
    {"min-runs", OM_WHOLE, AT(settings.least_runs), "N", NULL, "Of each solo and pair"},
    {"max-runs", OM_WHOLE, AT(settings.most_runs), "N", NULL, "Of each, whatever its spread"},
    {"spread", OM_NUMBER, AT(settings.spread), "SHARE", NULL,
     "Repeat until the mean's standard error is this small"},
    {"warm-ups", OM_WHOLE, AT(settings.warm_ups), "N", NULL, "Unrecorded first runs of a command"},
    {"lead", OM_NUMBER, AT(settings.lead_seconds), "SECONDS", NULL, "The co-runner's head start"},
    {"timeout", OM_NUMBER, AT(settings.timeout_seconds), "SECONDS", NULL, "Then a run has failed"},
    {"sysfs", OM_WORD, AT(settings.sysfs), "DIR", NULL, "Where RAPL and the CPUs' layout are"},
    {0},
};

typedef struct {
    om_outlet *outlet;
    const char *path;
    bool shows_bar;
    bool can_resume; /* printed rows cannot be read back */
    double started;
} display;

static void set_defaults(void *own)
{
    *(options *)own = (options){.settings = om_measure_default_settings()};
}

static void clear_bar(const display *screen)
{
    if (screen->shows_bar)
        fputs("\r\033[K", stderr);
}

static void draw_bar(const display *screen, const om_measure_progress *progress)
{
    int total = progress->runs + progress->runs_left;
    int filled = (int)(BAR_WIDTH * (double)progress->runs / MAX(total, 1));
    g_autoptr(GString) line = g_string_new("\r[");
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < filled ? '#' : '.');
    g_string_append_printf(line, "] %d/%d", progress->runs, total);
    if (progress->runs > 0) {
        double left = (om_clock_seconds() - screen->started) / progress->runs * progress->runs_left;
        g_string_append_printf(line, ", %.0f %s left", left < 100 ? left : left / 60,
                               left < 100 ? "s" : "min");
    }
    const char *names[] = {progress->app, progress->corunner};
    for (int i = 0; i < 2 && names[i]; i++) {
        g_autofree char *name =
            g_utf8_substring(names[i], 0, MIN(g_utf8_strlen(names[i], -1), NAME_WIDTH));
        g_string_append_printf(line, "%s%s", i ? " + " : " ", name);
    }
    fprintf(stderr, "%s\033[K", line->str);
}

static bool show_progress(void *context, const om_measure_progress *progress)
{
    const display *screen = context;
    if (screen->shows_bar)
        draw_bar(screen, progress);
    return om_interrupt_came(NULL);
}

static void tell(void *context, const char *label, const char *text)
{
    clear_bar(context);
    om_cli_tell(label, (const char *[]){text, NULL});
}

/* Each run is on disk before the next starts. */
static bool keep_row(void *context, const om_observation *row, om_error *error)
{
    const display *screen = context;
    om_observation_sink sink = om_outlet_sink(screen->outlet);
    clear_bar(screen);
    /* A database takes an equal row of the same second for a repeat, so that one is dated later. */
    om_stored stored = {0};
    for (om_observation dated = *row; stored.added == 0; dated.unix_seconds++) {
        om_outlet_begin(screen->outlet, screen->path);
        if (!sink.add(sink.context, &dated, error) ||
            !om_outlet_commit(screen->outlet, &stored, error))
            return false;
    }
    return true;
}

static bool run_all(om_measurement *measurement, display *screen, const char *destination,
                    om_error *error)
{
    om_measure_progress progress;
    om_interrupt_catch(SIGINT);
    om_interrupt_catch(SIGTERM);
    bool succeeded = om_measurement_run(
        measurement, (om_measure_hooks){{keep_row, screen}, show_progress, tell, screen}, &progress,
        error);
    clear_bar(screen);
    if (!succeeded)
        return false;
    fprintf(stderr, "oppmap: runs: %d added to %s; cells: %d of %d settled, %d noisy, %d failed\n",
            progress.runs, destination, progress.settled, progress.cells, progress.unsettled,
            progress.failed);
    if (progress.was_cancelled)
        return om_fail(error, OM_ERROR_SYSTEM, "interrupted; the same command %s",
                       screen->can_resume ? "goes on from here" : "starts afresh");
    return progress.failed == 0 ||
           om_fail(error, OM_ERROR_INPUT, "the cells that failed lack runs; the same command %s",
                   screen->can_resume ? "tries them again" : "starts afresh");
}

static bool measure(const om_arguments *arguments, om_error *error)
{
    const options *own = arguments->own;
    const char *path = arguments->operands[0];
    if (!path || arguments->operands[1])
        return om_fail(error, OM_ERROR_SETTINGS, "give one table of commands");
    if (own->output && (arguments->server || arguments->database))
        return om_fail(error, OM_ERROR_SETTINGS, "choose one of --output, --db and --server");
    g_auto(om_commands) commands = {0};
    if (!om_commands_read(&commands, path, error))
        return false;
    g_autoptr(om_measurement) measurement = om_measurement_new(&commands, &own->settings, error);
    if (!measurement)
        return false;

    g_autofree char *usual = g_build_filename(commands.folder, "profiles.csv", NULL);
    const char *file = own->output ? own->output : usual;
    om_destination destination = {arguments->server, &arguments->access, arguments->database,
                                  strcmp(file, "-") == 0 ? NULL : file, stdout};
    const char *name = arguments->server     ? arguments->server
                       : arguments->database ? arguments->database
                       : destination.file    ? file
                                             : "standard output";
    g_autoptr(om_outlet) outlet = om_outlet_open(destination, error);
    bool can_resume = destination.server || destination.database || destination.file;
    display screen = {outlet, path, isatty(STDERR_FILENO), can_resume, om_clock_seconds()};
    return outlet && om_outlet_recall(outlet, om_measurement_history(measurement), error) &&
           run_all(measurement, &screen, name, error);
}

static int run(const om_arguments *arguments)
{
    om_error error;
    return measure(arguments, &error) ? OM_EXIT_DONE : om_cli_fail(&error);
}

const om_command om_command_measure = {
    .name = "measure",
    .operand = "COMMANDS.csv",
    .summary = "Run commands alone and in pairs, and record their profiles",
    .example = "commands.csv --machine epyc",
    .options = OM_OPTIONS_DATABASE | OM_OPTIONS_CLIENT,
    .own_options = OPTIONS,
    .own_size = sizeof(options),
    .set_defaults = set_defaults,
    .run_alone = run,
};
