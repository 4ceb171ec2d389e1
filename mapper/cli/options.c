#include "cli/options.h"

#include <math.h>

#include "base/error.h"
#include "base/number.h"

typedef enum {
    FLAG,
    PATH,
    NUMBER,
    SEED,
    COUNT,
    CHOICE
} option_kind;

typedef struct {
    const char *name;
    unsigned group;
    option_kind kind;
    size_t offset;
    const char *value_name;
    const char *const *choices;
    const char *help;
} option;

#define AT(member) offsetof(om_arguments, member)

static const option OPTIONS[] = {
    {"objective", OM_OPTIONS_GOAL, CHOICE, AT(settings.objective), "NAME", om_objective_names,
     "What to aim for"},
    {"power-cap", OM_OPTIONS_GOAL, NUMBER, AT(settings.power_cap_watts), "WATTS", NULL,
     "The most that the whole cluster may draw"},
    {"power-down", OM_OPTIONS_POWER_DOWN, FLAG, AT(settings.power_down), NULL, NULL,
     "Empty nodes sleep, and draw sleep_watts"},
    {"max-slowdown", OM_OPTIONS_METHOD, NUMBER, AT(settings.max_slowdown), "SHARE", NULL,
     "Speed that a job may lose to save energy"},
    {"current", OM_OPTIONS_CURRENT, PATH, AT(files.current), "FILE", NULL,
     "The placement that runs now, as plan writes it in CSV"},
    {"max-moves", OM_OPTIONS_CURRENT, COUNT, AT(settings.max_moves), "N", NULL,
     "The most running tasks to move or stop"},
    {"min-gain", OM_OPTIONS_MIN_GAIN, NUMBER, AT(settings.min_gain), "SHARE", NULL,
     "What a move must earn, of an average task's part"},
    {"steps", OM_OPTIONS_STEPS, FLAG, AT(output.lists_steps), NULL, NULL,
     "In CSV, list the steps from --current and not the tasks"},
    {"policy", OM_OPTIONS_POLICY, CHOICE, AT(settings.policy), "NAME", om_policy_names,
     "What the solver may know"},
    {"solver", OM_OPTIONS_METHOD, CHOICE, AT(settings.solver), "NAME", om_solver_names,
     "How to solve"},
    {"time-limit", OM_OPTIONS_EFFORT, NUMBER, AT(settings.time_limit_seconds), "SECONDS", NULL,
     "Then take the best plan so far"},
    {"gap", OM_OPTIONS_EFFORT, NUMBER, AT(settings.gap), "SHARE", NULL,
     "Stop when proven this near the optimum"},
    {"seed", OM_OPTIONS_EFFORT, SEED, AT(settings.seed), "N", NULL, "For random choices"},
    {"machines", OM_OPTIONS_PROFILES, PATH, AT(files.machines), "FILE", NULL,
     "Use this, not DIR/machines.csv"},
    {"profiles", OM_OPTIONS_PROFILES, PATH, AT(files.profiles), "FILE", NULL,
     "Use this, not DIR/profiles.csv"},
    {"nodes", OM_OPTIONS_CLUSTER, PATH, AT(files.nodes), "FILE", NULL,
     "Use this, not DIR/nodes.csv"},
    {"jobs", OM_OPTIONS_CLUSTER, PATH, AT(files.jobs), "FILE", NULL, "Use this, not DIR/jobs.csv"},
    {"format", OM_OPTIONS_OUTPUT, CHOICE, AT(output.format), "NAME", om_format_names,
     "How to print"},
    {"all", OM_OPTIONS_OUTPUT, FLAG, AT(output.show_all), NULL, NULL,
     "Show a table's every row, and long texts whole"},
};

enum {
    OPTION_COUNT = G_N_ELEMENTS(OPTIONS)
};

/* What the command line says of one option. */
typedef struct {
    gboolean is_set;
    char *text;
} given;

static void *value_of(om_arguments *arguments, const option *entry)
{
    return (char *)arguments + entry->offset;
}

static char *describe(const option *entry, const void *value)
{
    g_autofree char *choices = entry->choices ? g_strjoinv(", ", (char **)entry->choices) : NULL;
    if (entry->kind == CHOICE)
        return g_strdup_printf("%s: %s (default %s)", entry->help, choices,
                               entry->choices[*(const unsigned *)value]);
    if (entry->kind == SEED)
        return g_strdup_printf("%s (default %" G_GUINT64_FORMAT ")", entry->help,
                               *(const guint64 *)value);
    if (entry->kind == NUMBER && isfinite(*(const double *)value))
        return g_strdup_printf("%s (default %g)", entry->help, *(const double *)value);
    return g_strdup(entry->help);
}

static bool read_choice(const option *entry, const char *text, unsigned *value, om_error *error)
{
    for (*value = 0; entry->choices[*value]; ++*value)
        if (g_ascii_strcasecmp(text, entry->choices[*value]) == 0)
            return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)entry->choices);
    return om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' is not one of %s", entry->name, text,
                   choices);
}

static bool read_number(const option *entry, const char *text, double *value, om_error *error)
{
    om_number number;
    if (!om_number_parse(text, &number) || number.doubt == ',' || !isfinite(number.value))
        return om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' is not a plain number", entry->name,
                       text);
    *value = number.value;
    return true;
}

static bool read_whole(const option *entry, const char *text, void *value, om_error *error)
{
    guint64 whole = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &whole, NULL))
        return om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' is not a whole number of 0 or more",
                       entry->name, text);
    if (entry->kind == SEED)
        *(guint64 *)value = whole;
    else
        *(int *)value = (int)MIN(whole, G_MAXINT);
    return true;
}

static bool read_value(const option *entry, given said, void *value, om_error *error)
{
    if (entry->kind == FLAG)
        *(bool *)value = said.is_set;
    if (!said.text)
        return true;
    switch (entry->kind) {
    case CHOICE:
        return read_choice(entry, said.text, value, error);
    case NUMBER:
        return read_number(entry, said.text, value, error);
    case SEED:
    case COUNT:
        return read_whole(entry, said.text, value, error);
    default:
        *(const char **)value = said.text;
        return true;
    }
}

static char *keep(om_arguments *arguments, char *text)
{
    g_ptr_array_add(arguments->texts, text);
    return text;
}

static GOptionContext *new_context(om_arguments *arguments, const om_command *command, given *said)
{
    GOptionContext *context =
        g_option_context_new(keep(arguments, g_strjoin(" ", "DIR", command->operand, NULL)));
    g_set_prgname(keep(arguments, g_strconcat("oppmap ", command->name, NULL)));
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(
        context, keep(arguments, g_strdup_printf("Example:\n  oppmap %s %s\n", command->name,
                                                 command->example)));
    for (int i = 0; i < OPTION_COUNT; i++) {
        const option *entry = &OPTIONS[i];
        bool is_flag = entry->kind == FLAG;
        const GOptionEntry entries[] = {
            {entry->name, 0, 0, is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
             is_flag ? (void *)&said[i].is_set : (void *)&said[i].text,
             keep(arguments, describe(entry, value_of(arguments, entry))), entry->value_name},
            {0},
        };
        if (entry->group & command->options)
            g_option_context_add_main_entries(context, entries, NULL);
    }
    return context;
}

/* DIR may be left out where options name every table, so the operand is the last word. */
static bool read_operands(om_arguments *arguments, const om_command *command, char **words,
                          om_error *error)
{
    const char *operands[3] = {0};
    int count = 0;
    int most = command->operand ? 2 : 1;
    for (bool is_past_options = false; *words; words++) {
        if (!is_past_options && strcmp(*words, "--") == 0)
            is_past_options = true;
        else if (count == most)
            return om_fail(error, OM_ERROR_SETTINGS, "'%s' is one argument too many", *words);
        else
            operands[count++] = keep(arguments, g_strdup(*words));
    }
    if (command->operand && count < (arguments->files.jobs ? 1 : 2))
        return om_fail(error, OM_ERROR_SETTINGS, "give DIR and %s", command->operand);
    arguments->operand = command->operand ? operands[--count] : NULL;
    arguments->files.folder = count > 0 ? operands[0] : NULL;
    g_autofree char *folder = g_filename_display_basename(count > 0 ? operands[0] : ".");
    arguments->output.title =
        keep(arguments, g_strdup_printf("oppmap %s: %s", command->name, folder));
    return true;
}

static bool check_together(const om_arguments *arguments, om_error *error)
{
    if (!arguments->files.current &&
        (arguments->output.lists_steps || arguments->settings.max_moves >= 0))
        return om_fail(error, OM_ERROR_SETTINGS, "--%s needs --current",
                       arguments->output.lists_steps ? "steps" : "max-moves");
    return om_plan_check_settings(&arguments->settings, error);
}

bool om_arguments_parse(om_arguments *arguments, const om_command *command, char **argv,
                        om_error *error)
{
    *arguments = (om_arguments){.settings = om_plan_default_settings(),
                                .output.stream = stdout,
                                .texts = g_ptr_array_new_with_free_func(g_free)};
    given said[OPTION_COUNT] = {0};
    g_autoptr(GOptionContext) context = new_context(arguments, command, said);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &words, &failure))
        return om_fail(error, OM_ERROR_SETTINGS, "%s", failure->message);

    for (int i = 0; i < OPTION_COUNT; i++)
        keep(arguments, said[i].text);
    for (int i = 0; i < OPTION_COUNT; i++)
        if (!read_value(&OPTIONS[i], said[i], value_of(arguments, &OPTIONS[i]), error))
            return false;
    return read_operands(arguments, command, words + 1, error) && check_together(arguments, error);
}

void om_arguments_clear(om_arguments *arguments)
{
    g_ptr_array_unref(arguments->texts);
}
