#include <errno.h>
#include <locale.h>

#include "base/error.h"
#include "base/spelling.h"
#include "cli/cli.h"

static const om_command *const COMMANDS[] = {
    &om_command_plan,    &om_command_explain,  &om_command_check,  &om_command_rank,
    &om_command_compare, &om_command_frontier, &om_command_serve,  &om_command_import,
    &om_command_measure, &om_command_predict,  &om_command_suggest};

static void print_usage(FILE *stream)
{
    fputs("Usage: oppmap COMMAND [OPTION...] DIR ...\n\n"
          "Places tasks on a cluster of mixed machines, from profiles of how fast they run.\n"
          "DIR holds machines.csv, profiles.csv, nodes.csv and jobs.csv.\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %-10s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n'oppmap COMMAND --help' lists a command's options.\n", stream);
}

static int run_command(char **argv)
{
    om_error error;
    g_auto(om_keys) names = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        om_names_add(&names, COMMANDS[i]->name);
    int found = om_names_find(&names, argv[0]);
    if (found < 0) {
        g_autofree char *hint = om_spelling_hint(&names, NULL, argv[0]);
        g_set_prgname("oppmap");
        om_fail(&error, OM_ERROR_SETTINGS, "'%s' is not a command%s", argv[0], hint);
        return om_cli_fail(&error);
    }
    g_auto(om_arguments) arguments;
    if (!om_arguments_parse(&arguments, COMMANDS[found], argv, &error))
        return om_cli_fail(&error);
    return om_cli_run(COMMANDS[found], &arguments);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* numbers are never in the locale's form */
    int status = OM_EXIT_DONE;
    if (argc < 2) {
        print_usage(stderr);
        status = OM_EXIT_USAGE;
    } else if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        puts("oppmap " OM_VERSION);
    } else {
        status = run_command(argv + 1);
    }
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "oppmap: the output is incomplete: %s\n", g_strerror(errno));
    return OM_EXIT_FAILED;
}
