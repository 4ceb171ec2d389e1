#include "cli/cli.h"

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    om_comparison *comparison = om_compare(input, &arguments->settings, &error);
    if (!comparison)
        return om_cli_fail(&error);
    if (comparison->was_cut_short)
        om_cli_tell("note",
                    (const char *[]){"the search was cut short, so gains may be too low", NULL});
    g_autoptr(om_rank) rank = om_cli_wants_rank(arguments) ? om_rank_compute(input) : NULL;
    om_report_comparison(&arguments->output, rank, comparison);
    om_comparison_free(comparison);
    return OM_EXIT_DONE;
}

const om_command om_command_compare = {
    .name = "compare",
    .summary = "Show what each scoring policy gains over random placement",
    .example = "profiles/example --objective ips",
    .options = OM_OPTIONS_PLANNING,
    .run = run,
};
