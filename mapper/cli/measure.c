#include "cli/cli.h"

const om_command om_command_measure = {.name = "measure", .summary = ""};
