#include "cli/cli.h"

static int run(const om_arguments *arguments, const om_input *input)
{
    om_report_rank(&arguments->output, input);
    return OM_EXIT_DONE;
}

const om_command om_command_rank = {
    .name = "rank",
    .summary = "Rank apps by how much their placement matters",
    .example = "profiles/example --format csv",
    .options = OM_OPTIONS_PROFILES | OM_OPTIONS_OUTPUT,
    .run = run,
};
