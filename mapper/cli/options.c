#include "cli/options.h"

#include <math.h>

#include "base/error.h"
#include "base/number.h"

/* One that any command may take, by naming its group. */
typedef struct {
    unsigned group;
    om_option option;
} shared_option;

#define AT(member) offsetof(om_arguments, member)

static const shared_option OPTIONS[] = {
    {OM_OPTIONS_GOAL,
     {"objective", OM_ONE_WORD, AT(settings.objective), "NAME", om_objective_names,
      "What to aim for"}},
    {OM_OPTIONS_GOAL,
     {"power-cap", OM_NUMBER, AT(settings.power_cap_watts), "WATTS", NULL,
      "The most that the whole cluster may draw"}},
    {OM_OPTIONS_POWER_DOWN,
     {"power-down", OM_FLAG, AT(settings.power_down), NULL, NULL,
      "Empty nodes sleep, and draw sleep_watts"}},
    {OM_OPTIONS_SLOWDOWN,
     {"max-slowdown", OM_NUMBER, AT(settings.max_slowdown), "SHARE", NULL,
      "Speed that a job may lose to save energy"}},
    {OM_OPTIONS_CURRENT,
     {"current", OM_WORD, AT(files.current), "FILE", NULL,
      "The placement that runs now, as plan writes it in CSV"}},
    {OM_OPTIONS_CURRENT,
     {"max-moves", OM_WHOLE, AT(settings.max_moves), "N", NULL,
      "The most running tasks to move or stop"}},
    {OM_OPTIONS_MIN_GAIN,
     {"min-gain", OM_NUMBER, AT(settings.min_gain), "SHARE", NULL,
      "What a move must earn, of an average task's part"}},
    {OM_OPTIONS_STEPS,
     {"steps", OM_FLAG, AT(output.lists_steps), NULL, NULL,
      "In CSV, list the steps from --current and not the tasks"}},
    {OM_OPTIONS_MEASURED,
     {"measured-only", OM_FLAG, AT(settings.measured_only), NULL, NULL,
      "Do not predict the cells that nobody measured"}},
    {OM_OPTIONS_POLICY,
     {"policy", OM_ONE_WORD, AT(settings.policy), "NAME", om_policy_names,
      "What the solver may know"}},
    {OM_OPTIONS_METHOD,
     {"solver", OM_ONE_WORD, AT(settings.solver), "NAME", om_solver_names, "How to solve"}},
    {OM_OPTIONS_EFFORT,
     {"time-limit", OM_NUMBER, AT(settings.time_limit_seconds), "SECONDS", NULL,
      "Then take the best plan so far"}},
    {OM_OPTIONS_EFFORT,
     {"gap", OM_NUMBER, AT(settings.gap), "SHARE", NULL, "Stop when proven this near the optimum"}},
    {OM_OPTIONS_EFFORT, {"seed", OM_SEED, AT(settings.seed), "N", NULL, "For random choices"}},
    {OM_OPTIONS_PROFILES,
     {"machines", OM_WORD, AT(files.machines), "FILE", NULL, "Use this, not DIR/machines.csv"}},
    {OM_OPTIONS_PROFILES,
     {"profiles", OM_WORD, AT(files.profiles), "FILE", NULL, "Use this, not DIR/profiles.csv"}},
    {OM_OPTIONS_CLUSTER,
     {"nodes", OM_WORD, AT(files.nodes), "FILE", NULL, "Use this, not DIR/nodes.csv"}},
    {OM_OPTIONS_CLUSTER,
     {"jobs", OM_WORD, AT(files.jobs), "FILE", NULL, "Use this, not DIR/jobs.csv"}},
    {OM_OPTIONS_DATABASE,
     {"db", OM_WORD, AT(database), "FILE", NULL, "The service's profile database"}},
    {OM_OPTIONS_SERVER,
     {"server", OM_WORD, AT(server), "HOST:PORT", NULL,
      "Use this service, which has the profiles"}},
    {OM_OPTIONS_STEPS,
     {"from-running", OM_FLAG, AT(from_running), NULL, NULL,
      "Take --current from what that service knows to be running"}},
    {OM_OPTIONS_ACCESS,
     {"tls-cert", OM_WORD, AT(access.certificate), "FILE", NULL, "This side's certificate"}},
    {OM_OPTIONS_ACCESS, {"tls-key", OM_WORD, AT(access.key), "FILE", NULL, "Its private key"}},
    {OM_OPTIONS_ACCESS,
     {"tls-ca", OM_WORD, AT(access.authority), "FILE", NULL,
      "Who must have signed the other side's certificate"}},
    {OM_OPTIONS_ACCESS,
     {"token-file", OM_WORD, AT(access.token), "FILE", NULL, "Holds the bearer token"}},
    {OM_OPTIONS_OUTPUT,
     {"format", OM_ONE_WORD, AT(output.format), "NAME", om_format_names, "How to print"}},
    {OM_OPTIONS_OUTPUT,
     {"all", OM_FLAG, AT(output.show_all), NULL, NULL,
      "Show a table's every row, and long texts whole"}},
};

/* An option of this command, and what the command line says of it. */
typedef struct {
    const om_option *option;
    void *value;
    gboolean is_set;
    char *text;
} given;

typedef OM_VECTOR(given) givens;

static char *describe(const om_option *entry, const void *value)
{
    g_autofree char *choices = entry->choices ? g_strjoinv(", ", (char **)entry->choices) : NULL;
    if (entry->choices)
        return g_strdup_printf("%s: %s (default %s)", entry->help, choices,
                               entry->choices[*(const unsigned *)value]);
    if (entry->kind == OM_SEED)
        return g_strdup_printf("%s (default %" G_GUINT64_FORMAT ")", entry->help,
                               *(const guint64 *)value);
    if (entry->kind == OM_NUMBER && isfinite(*(const double *)value))
        return g_strdup_printf("%s (default %g)", entry->help, *(const double *)value);
    if (entry->kind == OM_WHOLE && *(const int *)value >= 0)
        return g_strdup_printf("%s (default %d)", entry->help, *(const int *)value);
    if (entry->kind == OM_WORD && *(const char *const *)value)
        return g_strdup_printf("%s (default %s)", entry->help, *(const char *const *)value);
    return g_strdup(entry->help);
}

static bool read_choice(const om_option *entry, const char *text, unsigned *value, om_error *error)
{
    for (*value = 0; entry->choices[*value]; ++*value)
        if (g_ascii_strcasecmp(text, entry->choices[*value]) == 0)
            return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)entry->choices);
    return om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' is not one of %s", entry->name, text,
                   choices);
}

static bool read_number(const om_option *entry, const char *text, double *value, om_error *error)
{
    om_number number;
    if (!om_number_parse(text, &number) || number.doubt == ',' || !isfinite(number.value))
        return om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' is not a plain number", entry->name,
                       text);
    *value = number.value;
    return true;
}

static bool read_whole(const om_option *entry, const char *text, void *value, om_error *error)
{
    guint64 whole = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &whole, NULL))
        return om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' is not a whole number of 0 or more",
                       entry->name, text);
    if (entry->kind == OM_SEED)
        *(guint64 *)value = whole;
    else
        *(int *)value = (int)MIN(whole, G_MAXINT);
    return true;
}

static bool read_value(const om_option *entry, given said, void *value, om_error *error)
{
    if (entry->kind == OM_FLAG)
        *(bool *)value = said.is_set;
    if (!said.text)
        return true;
    switch (entry->kind) {
    case OM_ONE_WORD:
        return read_choice(entry, said.text, value, error);
    case OM_NUMBER:
        return read_number(entry, said.text, value, error);
    case OM_SEED:
    case OM_WHOLE:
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

/* The command's own come first. */
static givens list_options(om_arguments *arguments, const om_command *command)
{
    givens said = {0};
    for (const om_option *entry = command->own_options; entry && entry->name; entry++)
        om_vector_push(said, (given){entry, .value = (char *)arguments->own + entry->offset});
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++)
        if (OPTIONS[i].group & command->options)
            om_vector_push(said, (given){&OPTIONS[i].option,
                                         .value = (char *)arguments + OPTIONS[i].option.offset});
    return said;
}

static GOptionContext *new_context(om_arguments *arguments, const om_command *command, givens said)
{
    const char *operands = command->run
                               ? keep(arguments, g_strjoin(" ", "DIR", command->operand, NULL))
                               : command->operand;
    GOptionContext *context = g_option_context_new(operands);
    g_set_prgname(keep(arguments, g_strconcat("oppmap ", command->name, NULL)));
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(
        context, keep(arguments, g_strdup_printf("Example:\n  oppmap %s %s\n", command->name,
                                                 command->example)));
    for (given *each = said.at; each < said.at + said.count; each++) {
        const om_option *entry = each->option;
        bool is_flag = entry->kind == OM_FLAG;
        const GOptionEntry entries[] = {
            {entry->name, 0, 0, is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
             is_flag ? (void *)&each->is_set : (void *)&each->text,
             keep(arguments, describe(entry, each->value)), entry->value_name},
            {0},
        };
        g_option_context_add_main_entries(context, entries, NULL);
    }
    return context;
}

/* DIR may be left out where options name every table, so the operand is the last word. */
static bool read_operands(om_arguments *arguments, const om_command *command, char **words,
                          om_error *error)
{
    bool has_operand =
        command->operand && !(command->skips_operand && command->skips_operand(arguments->own));
    int most = command->run ? 1 + has_operand : has_operand ? G_MAXINT : 0;
    char **operands = arguments->operands = g_new0(char *, g_strv_length(words) + 1);
    int count = 0;
    for (bool is_past_options = false; *words; words++) {
        if (!is_past_options && strcmp(*words, "--") == 0)
            is_past_options = true;
        else if (count == most)
            return om_fail(error, OM_ERROR_SETTINGS, "'%s' is one argument too many", *words);
        else
            operands[count++] = g_strdup(*words);
    }
    if (!command->run)
        return true;
    bool names_tables = command->options & OM_OPTIONS_CLUSTER
                            ? arguments->files.jobs != NULL
                            : arguments->files.profiles || arguments->database;
    if (has_operand && count < (names_tables ? 1 : 2))
        return om_fail(error, OM_ERROR_SETTINGS, "give DIR and %s", command->operand);
    arguments->operand = has_operand ? operands[--count] : NULL;
    arguments->files.folder = count > 0 ? operands[0] : NULL;
    g_autofree char *folder = g_filename_display_basename(count > 0 ? operands[0] : ".");
    arguments->output.title =
        keep(arguments, g_strdup_printf("oppmap %s: %s", command->name, folder));
    return true;
}

static bool check_together(const om_command *command, const om_arguments *arguments,
                           om_error *error)
{
    const om_access *access = &arguments->access;
    const char *fault = NULL;
    if (!om_arguments_replan(arguments) && arguments->output.lists_steps)
        fault = "--steps needs --current";
    else if (!om_arguments_replan(arguments) && arguments->settings.max_moves >= 0)
        fault = "--max-moves needs --current";
    else if (!!arguments->files.profiles + !!arguments->database + !!arguments->server > 1)
        fault = "--profiles, --db and --server each give the profiles; choose one";
    else if (arguments->from_running && (!arguments->server || arguments->files.current))
        fault = "--from-running needs --server, and takes the place of --current";
    else if ((command->options & OM_OPTIONS_SERVER) && !arguments->server &&
             (access->certificate || access->key || access->authority || access->token))
        fault = "the options for TLS and a token need --server";
    return fault ? om_fail(error, OM_ERROR_SETTINGS, "%s", fault)
                 : om_plan_check_settings(&arguments->settings, error);
}

bool om_arguments_parse(om_arguments *arguments, const om_command *command, char **argv,
                        om_error *error)
{
    *arguments = (om_arguments){.settings = om_plan_default_settings(),
                                .output.stream = stdout,
                                .texts = g_ptr_array_new_with_free_func(g_free)};
    arguments->own = g_malloc0(command->own_size);
    if (command->set_defaults)
        command->set_defaults(arguments->own);
    givens said = list_options(arguments, command);
    g_autofree given *list = said.at;
    g_autoptr(GOptionContext) context = new_context(arguments, command, said);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &words, &failure))
        return om_fail(error, OM_ERROR_SETTINGS, "%s", failure->message);

    for (int i = 0; i < said.count; i++)
        keep(arguments, list[i].text);
    for (int i = 0; i < said.count; i++)
        if (!read_value(list[i].option, list[i], list[i].value, error))
            return false;
    return read_operands(arguments, command, words + 1, error) &&
           check_together(command, arguments, error);
}

void om_arguments_clear(om_arguments *arguments)
{
    g_ptr_array_unref(arguments->texts);
    g_strfreev(arguments->operands);
    g_free(arguments->own);
}
