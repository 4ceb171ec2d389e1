/* What the commands share. */
#ifndef OM_CLI_CLI_H
#define OM_CLI_CLI_H

#include "cli/options.h"
#include "profile/input.h"
#include "report/report.h"

enum {
    OM_EXIT_DONE,
    OM_EXIT_FAILED,
    OM_EXIT_USAGE,
    OM_EXIT_UNPLACED
};

extern const om_command om_command_plan, om_command_rank, om_command_compare, om_command_check,
    om_command_explain, om_command_frontier, om_command_serve, om_command_import,
    om_command_measure, om_command_predict, om_command_suggest;

/* Prints the error, and returns the exit status that goes with it. */
int om_cli_fail(const om_error *error);

/* Done, or unplaced. */
int om_cli_status_of(const om_plan *plan);

/* Prints each text of a list that ends with NULL, after a label such as "warning". */
void om_cli_tell(const char *label, const char *const *texts);

static inline bool om_cli_wants_rank(const om_arguments *arguments)
{
    return arguments->output.format == OM_FORMAT_HTML;
}

/* Reads the tables that the command needs, and runs it. Returns the exit status. */
int om_cli_run(const om_command *command, om_arguments *arguments);

#endif
