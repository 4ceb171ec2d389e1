#include "measure/commands.h"

#include "base/table.h"

enum {
    APP,
    COMMAND,
    SHELL,
    RATE_PATTERN,
    COLUMN_COUNT
};

static const om_column COLUMNS[] = {
    [APP] = {"app", OM_REQUIRED},
    [COMMAND] = {"command", OM_REQUIRED},
    [SHELL] = {"shell", OM_OPTIONAL},
    [RATE_PATTERN] = {"rate_pattern", OM_OPTIONAL},
};

/* The first character outside quotes that a shell would act on; 0 if there is none. */
static char find_shell_syntax(const char *text)
{
    char quote = 0;
    for (const char *c = text; *c; c++) {
        if (*c == '\\' && quote != '\'' && c[1])
            c++;
        else if (quote ? *c == quote : *c == '\'' || *c == '"')
            quote = quote ? 0 : *c;
        else if (!quote && strchr("|&;<>$`*\n", *c))
            return *c;
    }
    return 0;
}

static GStrv read_arguments(om_table *table)
{
    const char *text = om_table_text(table, COMMAND);
    /* A shell otherwise reports only its last command's status, and not every sh has pipefail. */
    if (om_table_flag(table, SHELL))
        return g_strdupv(
            (char **)(const char *[]){"bash", "-e", "-o", "pipefail", "-c", text, NULL});
    GStrv arguments = NULL;
    g_autoptr(GError) failure = NULL;
    char syntax = find_shell_syntax(text);
    if (syntax)
        om_table_fail(table, COMMAND,
                      "'%c' needs a shell; put yes in a 'shell' column, or quote it to pass it on "
                      "as text",
                      syntax);
    else if (!g_shell_parse_argv(text, NULL, &arguments, &failure))
        om_table_fail(table, COMMAND, "%s", failure->message);
    return arguments;
}

static GRegex *read_pattern(om_table *table)
{
    if (!om_table_has(table, RATE_PATTERN))
        return NULL;
    g_autoptr(GError) failure = NULL;
    GRegex *pattern =
        g_regex_new(om_table_text(table, RATE_PATTERN), G_REGEX_MULTILINE, 0, &failure);
    if (!pattern)
        om_table_fail(table, RATE_PATTERN, "%s", failure->message);
    else if (g_regex_get_capture_count(pattern) != 1)
        om_table_fail(table, RATE_PATTERN,
                      "the pattern needs one group, around the number, as in: (\\S+) ops/s");
    return pattern;
}

static void read_command(om_commands *commands, om_table *table)
{
    const char *app = om_table_name(table, APP);
    int id = om_names_add(&commands->apps, app);
    if (id < commands->list.count)
        om_table_fail_duplicate(table, APP, "app", app, commands->list.at[id].line);
    if (strchr(app, '&'))
        om_table_fail(table, APP, "the name holds '&', which joins co-runners");
    if (id >= OM_MAX_COMMANDS)
        om_table_fail(table, APP, "more commands than the limit of %d", OM_MAX_COMMANDS);
    om_app_command command = {.line = om_table_at(table, -1).line};
    command.arguments = read_arguments(table);
    command.rate = read_pattern(table);
    om_vector_push(commands->list, command);
}

bool om_commands_read(om_commands *commands, const char *path, om_error *error)
{
    commands->path = path;
    commands->folder = g_path_get_dirname(path);
    om_table *table = om_table_open(om_file(path), (om_schema){COLUMNS, COLUMN_COUNT}, error);
    while (om_table_next(table))
        read_command(commands, table);
    if (commands->list.count == 0)
        om_table_fail(table, -1, "the table has no commands");
    return om_table_close(table);
}

void om_commands_clear(om_commands *commands)
{
    for (int i = 0; i < commands->list.count; i++) {
        g_strfreev(commands->list.at[i].arguments);
        g_clear_pointer(&commands->list.at[i].rate, g_regex_unref);
    }
    g_free(commands->list.at);
    g_free(commands->folder);
    om_keys_clear(&commands->apps);
}
