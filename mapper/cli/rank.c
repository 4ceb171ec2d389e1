#include "cli/cli.h"

static int run(const om_arguments *arguments)
{
    om_error error;
    g_autoptr(om_input) input = om_cli_read(&arguments->files, false, &error);
    if (!input)
        return om_cli_fail(&error);
    om_rank *rank = om_rank_compute(input);
    om_report_rank(&arguments->output, rank);
    om_rank_free(rank);
    return OM_EXIT_DONE;
}

const om_command om_command_rank = {
    "rank",
    "Rank apps by how much their placement matters",
    "profiles/example --format csv",
    OM_OPTIONS_PROFILES | OM_OPTIONS_OUTPUT,
    run,
};
