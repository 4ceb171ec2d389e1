#include "cli/cli.h"

const om_command om_command_import = {.name = "import", .summary = ""};
