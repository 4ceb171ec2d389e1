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

om_input *om_cli_read(const om_files *files, bool whole, om_error *error)
{
    om_input *input = whole ? om_input_read(files, error) : om_input_read_profiles(files, error);
    if (input)
        om_cli_tell("warning", om_input_warnings(input));
    return input;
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

om_plan_settings om_cli_begin_solving(const om_arguments *arguments)
{
    om_plan_settings settings = arguments->settings;
    if (settings.objective != OM_OBJECTIVE_ENERGY &&
        settings.max_slowdown != om_plan_default_settings().max_slowdown)
        om_cli_tell("warning",
                    (const char *[]){"--max-slowdown counts only with --objective energy", NULL});

    struct sigaction action = {.sa_handler = note_interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    settings.cancelled = was_interrupted;
    return settings;
}
