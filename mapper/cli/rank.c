#include "cli/cli.h"

static const om_option OPTIONS[] = {
    {"predicted", OM_FLAG, 0, NULL, NULL, "Take in predicted cells too"},
    {0},
};

static bool predicts(const om_arguments *arguments)
{
    return *(const bool *)arguments->own;
}

static bool check_options(const om_arguments *arguments, om_error *error)
{
    return !(predicts(arguments) && arguments->settings.measured_only) ||
           om_fail(error, OM_ERROR_SETTINGS, "choose one of --predicted and --measured-only");
}

static void tell_predictions(const om_rank *rank)
{
    gint64 measured = 0;
    gint64 predicted = 0;
    for (int i = 0; i < rank->app_count; i++) {
        measured += rank->apps[i].cells;
        predicted += rank->apps[i].predicted_cells;
    }
    if (predicted > 0)
        fprintf(stderr,
                "oppmap: note: %" G_GINT64_FORMAT " of the %" G_GINT64_FORMAT
                " cells behind this rank are predicted\n",
                predicted, measured + predicted);
}

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    if (!check_options(arguments, &error))
        return om_cli_fail(&error);
    g_autoptr(om_rank) rank =
        predicts(arguments) ? om_rank_predict(input, NULL, &error) : om_rank_compute(input);
    if (!rank)
        return om_cli_fail(&error);
    tell_predictions(rank);
    om_report_rank(&arguments->output, rank);
    return OM_EXIT_DONE;
}

static int run_on_server(const om_arguments *arguments, om_client *client)
{
    om_error error;
    if (!check_options(arguments, &error))
        return om_cli_fail(&error);
    om_client_rank_request request = {arguments->files, om_cli_wants_rank(arguments),
                                      predicts(arguments)};
    g_autoptr(om_rank) rank = om_client_rank(client, &request, &error);
    if (!rank)
        return om_cli_fail(&error);
    om_cli_tell("warning", om_client_warnings(client));
    tell_predictions(rank);
    om_report_rank(&arguments->output, rank);
    return OM_EXIT_DONE;
}

const om_command om_command_rank = {
    .name = "rank",
    .summary = "Rank apps by how much their placement matters",
    .example = "profiles/example --format csv",
    .options = OM_OPTIONS_PROFILES | OM_OPTIONS_DATABASE | OM_OPTIONS_OUTPUT | OM_OPTIONS_CLIENT |
               OM_OPTIONS_MEASURED,
    .own_options = OPTIONS,
    .own_size = sizeof(bool),
    .run = run,
    .run_on_server = run_on_server,
};
