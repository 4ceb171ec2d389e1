/* Every option is declared once, with its help, and commands name the groups that they take. */
#ifndef OM_CLI_OPTIONS_H
#define OM_CLI_OPTIONS_H

#include <oppmap/plan.h>

#include "report/sheet.h"

enum {
    OM_OPTIONS_PROFILES = 1 << 0,
    OM_OPTIONS_CLUSTER = 1 << 1,
    OM_OPTIONS_SOLVE = 1 << 2,
    OM_OPTIONS_POLICY = 1 << 3,
    OM_OPTIONS_OUTPUT = 1 << 4,
};

typedef struct {
    om_files files;
    om_plan_settings settings;
    om_output output;
    GPtrArray *texts; /* the memory behind the paths */
} om_arguments;

typedef struct {
    const char *name;
    const char *summary;
    const char *example;
    unsigned options;
    int (*run)(const om_arguments *arguments); /* returns the exit status */
} om_command;

/* `argv` starts with the command's name. With --help, this prints the help and exits. */
bool om_arguments_parse(om_arguments *arguments, const om_command *command, char **argv,
                        om_error *error);
void om_arguments_clear(om_arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_arguments, om_arguments_clear)

#endif
