#include "cli/cli.h"

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    om_plan *plan = om_plan_check(input, arguments->operand, &arguments->settings, &error);
    if (!plan)
        return om_cli_fail(&error);

    int broken = 0;
    om_plan_violations(plan, &broken);
    om_cli_tell("note", om_plan_notes(plan));
    om_report_check(&arguments->output, plan);
    if (broken > 0)
        fprintf(stderr, "oppmap: %s: rules are broken in %d place%s\n", arguments->operand, broken,
                broken > 1 ? "s" : "");
    int status = broken > 0 ? OM_EXIT_FAILED : om_cli_status_of(plan);
    om_plan_free(plan);
    return status;
}

const om_command om_command_check = {
    .name = "check",
    .operand = "PLAN",
    .summary = "Score any placement, and list every rule that it breaks",
    .example = "profiles/example placement.csv --power-cap 3000",
    .options = OM_OPTIONS_TABLES | OM_OPTIONS_GOAL | OM_OPTIONS_POWER_DOWN | OM_OPTIONS_CURRENT |
               OM_OPTIONS_OUTPUT,
    .run = run,
};
