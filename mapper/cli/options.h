/* Every option is declared once, with its help, and commands name the groups that they take. */
#ifndef OM_CLI_OPTIONS_H
#define OM_CLI_OPTIONS_H

#include <oppmap/plan.h>

#include "report/sheet.h"

enum {
    OM_OPTIONS_PROFILES = 1 << 0,
    OM_OPTIONS_CLUSTER = 1 << 1,
    OM_OPTIONS_GOAL = 1 << 2,
    OM_OPTIONS_POWER_DOWN = 1 << 3,
    OM_OPTIONS_METHOD = 1 << 4,
    OM_OPTIONS_EFFORT = 1 << 5,
    OM_OPTIONS_POLICY = 1 << 6,
    OM_OPTIONS_CURRENT = 1 << 7,
    OM_OPTIONS_MIN_GAIN = 1 << 8,
    OM_OPTIONS_STEPS = 1 << 9,
    OM_OPTIONS_OUTPUT = 1 << 10,
    OM_OPTIONS_TABLES = OM_OPTIONS_PROFILES | OM_OPTIONS_CLUSTER,
    OM_OPTIONS_PLANNING = OM_OPTIONS_TABLES | OM_OPTIONS_GOAL | OM_OPTIONS_POWER_DOWN |
                          OM_OPTIONS_METHOD | OM_OPTIONS_EFFORT | OM_OPTIONS_OUTPUT,
};

typedef struct {
    om_files files;
    const char *operand;
    om_plan_settings settings;
    om_output output;
    GPtrArray *texts; /* the memory behind the paths */
} om_arguments;

typedef struct {
    const char *name;
    const char *operand; /* the name of what follows DIR, or NULL */
    const char *summary;
    const char *example;
    unsigned options;
    int (*run)(const om_arguments *arguments, const om_input *input); /* returns the exit status */
} om_command;

/* `argv` starts with the command's name. With --help, this prints the help and exits. */
bool om_arguments_parse(om_arguments *arguments, const om_command *command, char **argv,
                        om_error *error);
void om_arguments_clear(om_arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_arguments, om_arguments_clear)

#endif
