#include "cli/cli.h"

const om_command om_command_predict = {.name = "predict", .summary = ""};
