#include "cli/cli.h"

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    om_frontier *frontier = om_frontier_compute(input, &arguments->settings, &error);
    if (!frontier)
        return om_cli_fail(&error);
    om_cli_tell("note", frontier->notes);
    om_report_frontier(&arguments->output, frontier);
    om_frontier_free(frontier);
    return OM_EXIT_DONE;
}

const om_command om_command_frontier = {
    .name = "frontier",
    .summary = "Trace speed against watts, and value one more node of each type",
    .example = "profiles/example --power-down --format html",
    .options = OM_OPTIONS_TABLES | OM_OPTIONS_POWER_DOWN | OM_OPTIONS_EFFORT | OM_OPTIONS_OUTPUT,
    .run = run,
};
