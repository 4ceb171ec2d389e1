#include "cli/cli.h"

const om_command om_command_suggest = {.name = "suggest", .summary = ""};
