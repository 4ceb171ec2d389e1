#include "cli/cli.h"

#include <oppmap/database.h>

#include "cli/interrupt.h"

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

/* From now on a first Ctrl-C ends the search, and not the process. */
static void catch_interrupts(om_plan_settings *settings)
{
    om_interrupt_catch(SIGINT);
    settings->cancelled = om_interrupt_came;
}

static void warn_of_idle_options(const om_arguments *arguments)
{
    const om_plan_settings *settings = &arguments->settings;
    om_plan_settings usual = om_plan_default_settings();
    if (settings->objective != OM_OBJECTIVE_ENERGY && settings->max_slowdown != usual.max_slowdown)
        om_cli_tell("warning",
                    (const char *[]){"--max-slowdown counts only with --objective energy", NULL});
    if (!om_arguments_replan(arguments) && settings->min_gain != usual.min_gain)
        om_cli_tell("warning", (const char *[]){"--min-gain counts only with --current", NULL});
}

static om_input *read_input(const om_command *command, const om_arguments *arguments,
                            om_error *error)
{
    bool is_whole = command->options & OM_OPTIONS_CLUSTER;
    if (arguments->database)
        return (is_whole ? om_database_read_input : om_database_read_profiles)(
            arguments->database, &arguments->files, error);
    return (is_whole ? om_input_read : om_input_read_profiles)(&arguments->files, error);
}

static int run_on_server(const om_command *command, const om_arguments *arguments)
{
    om_error error;
    om_client *client = om_client_new(arguments->server, &arguments->access, &error);
    int status = client ? command->run_on_server(arguments, client) : om_cli_fail(&error);
    om_client_free(client);
    return status;
}

int om_cli_run(const om_command *command, om_arguments *arguments)
{
    warn_of_idle_options(arguments);
    if (command->run_alone)
        return command->run_alone(arguments);
    if (arguments->server)
        return run_on_server(command, arguments);
    om_error error;
    g_autoptr(om_input) input = read_input(command, arguments, &error);
    if (!input)
        return om_cli_fail(&error);
    om_cli_tell("warning", om_input_warnings(input));
    if (command->options & OM_OPTIONS_EFFORT)
        catch_interrupts(&arguments->settings);
    return command->run(arguments, input);
}
