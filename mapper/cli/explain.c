#include "cli/cli.h"

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    om_explanation *explanation =
        om_explain(input, &arguments->settings, arguments->operand, &error);
    if (!explanation)
        return om_cli_fail(&error);
    om_report_explanation(&arguments->output, explanation);
    om_explanation_free(explanation);
    return OM_EXIT_DONE;
}

const om_command om_command_explain = {
    .name = "explain",
    .operand = "JOB",
    .summary = "Say why a job runs where it does, and what the next best place would cost",
    .example = "profiles/example nightly",
    .options = OM_OPTIONS_PLANNING | OM_OPTIONS_CURRENT | OM_OPTIONS_MIN_GAIN,
    .run = run,
};
