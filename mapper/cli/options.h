/* Every option is declared once, with its help, and commands name the groups that they take. */
#ifndef OM_CLI_OPTIONS_H
#define OM_CLI_OPTIONS_H

#include <oppmap/client.h>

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
    OM_OPTIONS_SLOWDOWN = 1 << 11,
    OM_OPTIONS_DATABASE = 1 << 12,
    OM_OPTIONS_SERVER = 1 << 13,
    OM_OPTIONS_ACCESS = 1 << 14,
    OM_OPTIONS_MEASURED = 1 << 15,
    OM_OPTIONS_CLIENT = OM_OPTIONS_SERVER | OM_OPTIONS_ACCESS,
    OM_OPTIONS_TABLES =
        OM_OPTIONS_PROFILES | OM_OPTIONS_DATABASE | OM_OPTIONS_CLUSTER | OM_OPTIONS_MEASURED,
    OM_OPTIONS_PLANNING = OM_OPTIONS_TABLES | OM_OPTIONS_GOAL | OM_OPTIONS_POWER_DOWN |
                          OM_OPTIONS_SLOWDOWN | OM_OPTIONS_METHOD | OM_OPTIONS_EFFORT |
                          OM_OPTIONS_OUTPUT,
};

typedef enum {
    OM_FLAG,     /* bool */
    OM_WORD,     /* const char * */
    OM_NUMBER,   /* double */
    OM_SEED,     /* uint64_t */
    OM_WHOLE,    /* int, 0 or more */
    OM_ONE_WORD, /* an enum: the index of one of its choices */
} om_option_kind;

typedef struct {
    const char *name;
    om_option_kind kind;
    size_t offset; /* of its value */
    const char *value_name;
    const char *const *choices;
    const char *help; /* the default is added to it */
} om_option;

typedef struct {
    om_files files;
    const char *operand;
    char **operands; /* all of them, and then NULL */
    om_plan_settings settings;
    om_output output;
    const char *database, *server;
    bool from_running;
    om_access access;
    void *own;        /* the values of the command's own options */
    GPtrArray *texts; /* the memory behind the paths */
} om_arguments;

typedef struct {
    const char *name;
    const char *operand; /* the name of what follows DIR, or NULL */
    const char *summary;
    const char *example;
    unsigned options;             /* the groups that it shares with others */
    const om_option *own_options; /* ends with one that has no name; may be NULL */
    size_t own_size;
    void (*set_defaults)(void *own);        /* NULL if they are all zero */
    bool (*skips_operand)(const void *own); /* NULL if it always takes its operand */
    /* Each returns the exit status. One that runs alone takes no DIR, and checks its own
     * operands. */
    int (*run)(const om_arguments *arguments, const om_input *input);
    int (*run_on_server)(const om_arguments *arguments, om_client *client);
    int (*run_alone)(const om_arguments *arguments);
} om_command;

static inline bool om_arguments_replan(const om_arguments *arguments)
{
    return arguments->files.current || arguments->from_running;
}

/* `argv` starts with the command's name. With --help, this prints the help and exits. */
bool om_arguments_parse(om_arguments *arguments, const om_command *command, char **argv,
                        om_error *error);
void om_arguments_clear(om_arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_arguments, om_arguments_clear)

#endif
