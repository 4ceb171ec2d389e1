/* The table of commands to measure: a row for each app. */
#ifndef OM_MEASURE_COMMANDS_H
#define OM_MEASURE_COMMANDS_H

#include "base/error.h"
#include "base/keys.h"

enum {
    OM_MAX_COMMANDS = 1000
};

typedef struct {
    GStrv arguments;
    GRegex *rate; /* finds the rate that it prints; or NULL */
    int line;
} om_app_command;

/* Starts zeroed. */
typedef struct {
    const char *path;
    char *folder; /* the table's, in which they run */
    om_keys apps;
    OM_VECTOR(om_app_command) list;
} om_commands;

/* `path` must outlive them. Clear them whether or not this succeeds. */
bool om_commands_read(om_commands *commands, const char *path, om_error *error);
void om_commands_clear(om_commands *commands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_commands, om_commands_clear)

#endif
