#include "cli/cli.h"

#include <signal.h>

static volatile sig_atomic_t interrupted;

int om_cli_fail(const om_error *error)
{
    fprintf(stderr, "oppmap: %s\n", error->message);
    if (error->code != OM_ERROR_SETTINGS)
        return OM_EXIT_FAILED;
    fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
    return OM_EXIT_USAGE;
}

int om_cli_status_of(const om_plan *plan)
{
    return om_plan_get_summary(plan)->unplaced > 0 ? OM_EXIT_UNPLACED : OM_EXIT_DONE;
}

void om_cli_tell(const char *label, const char *const *texts)
{
    for (; *texts; texts++)
        fprintf(stderr, "oppmap: %s: %s\n", label, *texts);
}

static void note_interrupt(int signal)
{
    (void)signal;
    interrupted = 1;
}

static bool was_interrupted(void *context)
{
    (void)context;
    return interrupted;
}

/* From now on a first Ctrl-C ends the search, and not the process. */
static void catch_interrupts(om_plan_settings *settings)
{
    struct sigaction action = {.sa_handler = note_interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    settings->cancelled = was_interrupted;
}

static void warn_of_idle_options(const om_arguments *arguments)
{
    const om_plan_settings *settings = &arguments->settings;
    om_plan_settings usual = om_plan_default_settings();
    if (settings->objective != OM_OBJECTIVE_ENERGY && settings->max_slowdown != usual.max_slowdown)
        om_cli_tell("warning",
                    (const char *[]){"--max-slowdown counts only with --objective energy", NULL});
    if (!arguments->files.current && settings->min_gain != usual.min_gain)
        om_cli_tell("warning", (const char *[]){"--min-gain counts only with --current", NULL});
}

int om_cli_run(const om_command *command, om_arguments *arguments)
{
    om_error error;
    bool needs_cluster = command->options & OM_OPTIONS_CLUSTER;
    g_autoptr(om_input) input =
        (needs_cluster ? om_input_read : om_input_read_profiles)(&arguments->files, &error);
    if (!input)
        return om_cli_fail(&error);
    om_cli_tell("warning", om_input_warnings(input));
    warn_of_idle_options(arguments);
    if (command->options & OM_OPTIONS_EFFORT)
        catch_interrupts(&arguments->settings);
    return command->run(arguments, input);
}
