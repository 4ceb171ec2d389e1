#include "cli/cli.h"

static int run(const om_arguments *arguments, const om_input *input)
{
    g_autoptr(om_rank) rank = om_rank_compute(input);
    om_report_rank(&arguments->output, rank);
    return OM_EXIT_DONE;
}

static int run_on_server(const om_arguments *arguments, om_client *client)
{
    om_error error;
    g_autoptr(om_rank) rank =
        om_client_rank(client, &arguments->files, om_cli_wants_rank(arguments), &error);
    if (!rank)
        return om_cli_fail(&error);
    om_cli_tell("warning", om_client_warnings(client));
    om_report_rank(&arguments->output, rank);
    return OM_EXIT_DONE;
}

const om_command om_command_rank = {
    .name = "rank",
    .summary = "Rank apps by how much their placement matters",
    .example = "profiles/example --format csv",
    .options = OM_OPTIONS_PROFILES | OM_OPTIONS_DATABASE | OM_OPTIONS_OUTPUT | OM_OPTIONS_CLIENT,
    .run = run,
    .run_on_server = run_on_server,
};
