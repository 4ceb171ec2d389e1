#include "cli/cli.h"

enum {
    USUAL_COUNT = 20
};

static const om_option OPTIONS[] = {
    {"count", OM_WHOLE, 0, "N", NULL, "The most runs to list"},
    {0},
};

static void set_defaults(void *own)
{
    *(int *)own = USUAL_COUNT;
}

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    om_suggestions *suggestions =
        om_suggest(input, &arguments->settings, *(const int *)arguments->own, &error);
    if (!suggestions)
        return om_cli_fail(&error);
    om_cli_tell("note", suggestions->notes);
    om_report_suggestions(&arguments->output, suggestions);
    om_suggestions_free(suggestions);
    return OM_EXIT_DONE;
}

const om_command om_command_suggest = {
    .name = "suggest",
    .summary = "List the measurements that would improve the plan most",
    .example = "cluster --count 10 --format csv",
    .options = OM_OPTIONS_PLANNING & ~OM_OPTIONS_MEASURED,
    .own_options = OPTIONS,
    .own_size = sizeof(int),
    .set_defaults = set_defaults,
    .run = run,
};
