#include "import/import.h"

#include "base/lines.h"
#include "base/name.h"
#include "cluster/cluster.h"

enum {
    LISTED_REJECTIONS = 20
};

static bool pass_on(void *context, const om_observation *observation, om_error *error)
{
    om_import *import = context;
    import->taken++;
    return import->sink.add(import->sink.context, observation, error);
}

static void read_profiles(om_import *import)
{
    import->failed = !om_observations_read(om_file(import->path),
                                           (om_observation_sink){pass_on, import}, import->error);
}

static const om_import_kind KINDS[] = {
    {"perf", false, " app machine corunners mhz unit seconds ", om_import_perf},
    {"turbostat", false, " app machine corunners mhz unit cpus ", om_import_turbostat},
    {"sacct", false, " app machine corunners mhz columns by-size ", om_import_sacct},
    {"matrix", false, " machine corunners mhz unit ", om_import_matrix},
    {"profiles", false, " ", read_profiles},
    {"slurm", true, " machine machine-labels rack-labels labels ", om_import_slurm},
    {"kubernetes", true, " machine machine-labels rack-labels labels tolerate ",
     om_import_kubernetes},
};

om_import_settings om_import_default_settings(void)
{
    return (om_import_settings){.mhz = -1, .seconds = NAN, .cpus = -1};
}

/* An option that is silently ignored would leave its user with rows that they did not mean. */
static bool check_options(const om_import *import)
{
    const om_import_settings *settings = &import->settings;
    const struct {
        const char *name;
        bool is_given;
    } options[] = {{" app ", settings->app},
                   {" machine ", settings->machine},
                   {" corunners ", settings->corunners},
                   {" mhz ", settings->mhz >= 0},
                   {" unit ", settings->unit != OM_IMPORT_USUAL_UNIT},
                   {" seconds ", !isnan(settings->seconds)},
                   {" cpus ", settings->cpus >= 0},
                   {" columns ", settings->columns},
                   {" by-size ", settings->splits_sizes},
                   {" machine-labels ", settings->machine_labels},
                   {" rack-labels ", settings->rack_labels},
                   {" labels ", settings->kept_labels},
                   {" tolerate ", settings->tolerated}};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i].is_given && !strstr(import->kind->options, options[i].name))
            return om_fail(import->error, OM_ERROR_SETTINGS, "--%sdoes not go with 'import %s'",
                           options[i].name + 1, import->kind->name);
    return true;
}

static bool check_values(om_import *import)
{
    const om_import_settings *settings = &import->settings;
    om_error *error = import->error;
    for (char **name = import->corunners; *name; name++)
        if (!om_name_check_option("corunners", g_strstrip(*name), error))
            return false;
    const char *fault = NULL;
    if (g_strv_length(import->corunners) >= OM_MAX_SLOTS)
        fault = "--corunners: there are more than the limit of 4095";
    else if (settings->mhz > 0 &&
             (settings->mhz < OM_MHZ_RANGE.least || settings->mhz > OM_MHZ_RANGE.most))
        fault = "--mhz must be from 10 to 100000, or 0 for none";
    else if (settings->seconds <= 0 || settings->cpus == 0)
        fault = "--seconds and --cpus must be above 0";
    else if (settings->splits_sizes && settings->app)
        fault = "--by-size names the apps; leave out --app";
    else if (import->kind->read == om_import_matrix && settings->unit == OM_IMPORT_USUAL_UNIT)
        fault = "a matrix does not say what its numbers are; give --unit ips, rate or seconds";
    else if (import->kind->read == om_import_matrix && settings->machine && settings->corunners)
        fault = "with --machine, a matrix's columns are the co-runners; leave out --corunners";
    else if (import->kind->read != om_import_matrix && settings->unit == OM_IMPORT_RATE)
        fault = "--unit must be ips or seconds here";
    return (!fault || om_fail(error, OM_ERROR_SETTINGS, "%s", fault)) &&
           om_name_check_option("app", settings->app, error) &&
           om_name_check_option("machine", settings->machine, error);
}

bool om_import_init(om_import *import, const char *kind, const om_import_settings *settings,
                    om_error *error)
{
    *import = (om_import){.settings = *settings,
                          .rejections = g_ptr_array_new_with_free_func(g_free),
                          .notes = g_ptr_array_new_with_free_func(g_free),
                          .error = error,
                          .corunners =
                              g_strsplit(settings->corunners ? settings->corunners : "", "&", -1)};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        if (g_ascii_strcasecmp(kind, KINDS[i].name) == 0)
            import->kind = &KINDS[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", KINDS[i].name);
    }
    if (!import->kind)
        return om_fail(error, OM_ERROR_SETTINGS, "KIND: '%s' is not one of %s", kind, names->str);
    return check_options(import) && check_values(import);
}

void om_import_clear(om_import *import)
{
    om_inventory_clear(&import->inventory);
    g_ptr_array_unref(import->rejections);
    g_ptr_array_unref(import->notes);
    g_strfreev(import->corunners);
    om_keys_clear(&import->noted);
    g_free(import->first_name);
    om_keys_clear(&import->sized_cells);
    om_keys_clear(&import->sizes);
    g_free(import->cell_sizes.at);
}

bool om_import_read(om_import *import, const char *path)
{
    import->path = path;
    import->kind->read(import);
    return !import->failed;
}

/* Output that was pasted from a page or a mail has the non-breaking kind. */
static char *plain_spaces(char *text)
{
    char *kept = strstr(text, "\u00a0");
    for (const char *c = kept; c && *c; c++) {
        bool is_space = c[0] == '\xc2' && c[1] == '\xa0';
        c += is_space;
        *kept++ = is_space ? ' ' : *c;
    }
    if (kept)
        *kept = '\0';
    return text;
}

void om_import_each_line(om_import *import, void (*take)(void *context, char *text, int line),
                         void *context)
{
    bool is_table = import->kind->read == om_import_matrix;
    om_lines lines;
    om_lines_open(&lines, import->path, import->error);
    while (!import->failed && om_lines_next(&lines))
        take(context, is_table ? lines.text : plain_spaces(lines.text), lines.number);
    import->failed |= lines.failed;
    om_lines_close(&lines);
}

/* Through an om_error, which keeps a file's text from driving the terminal. */
G_GNUC_PRINTF(4, 0)
static void describe(const om_import *import, om_error *message, int line, const char *format,
                     va_list arguments)
{
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    om_fail_at(message, (om_location){.path = import->path, .line = line}, "%s", cause);
}

bool om_import_fail(om_import *import, int line, const char *format, ...)
{
    if (import->failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    describe(import, import->error, line, format, arguments);
    va_end(arguments);
    import->failed = true;
    return false;
}

bool om_import_reject(om_import *import, int line, const char *format, ...)
{
    if (++import->rejected > LISTED_REJECTIONS && !import->settings.lists_all)
        return false;
    om_error message;
    va_list arguments;
    va_start(arguments, format);
    describe(import, &message, line, format, arguments);
    va_end(arguments);
    g_ptr_array_add(import->rejections, g_strdup(message.message));
    return false;
}

void om_import_note(om_import *import, int line, const char *format, ...)
{
    if (om_names_find(&import->noted, format) >= 0)
        return;
    om_names_add(&import->noted, format);
    om_error message;
    va_list arguments;
    va_start(arguments, format);
    describe(import, &message, line, format, arguments);
    va_end(arguments);
    g_ptr_array_add(import->notes, g_strdup(message.message));
}

om_observation om_import_new_row(int line)
{
    return (om_observation){.watts = NAN, .package_watts = NAN, .line = line};
}

static void note_mixed_names(om_import *import, const om_observation *row)
{
    if (!import->first_name)
        import->first_name = g_strdup(row->app);
    if (strcmp(import->first_name, row->app) != 0)
        om_import_note(import, row->line,
                       "'%.200s' and '%.200s' both count as '%s'; without --app each is an app",
                       import->first_name, row->app, import->settings.app);
}

static bool check_name(om_import *import, int line, const char *option, const char *name)
{
    if (!name)
        return om_import_fail(import, line, "the file does not name the %s; give --%s", option,
                              option);
    const char *fault = *name ? om_name_fault(name) : "is empty";
    return !fault || om_import_reject(import, line, "the name of the %s %s", option, fault);
}

void om_import_emit(om_import *import, om_observation row)
{
    const om_import_settings *settings = &import->settings;
    if (settings->app && row.app)
        note_mixed_names(import, &row);
    row.app = settings->app ? settings->app : row.app;
    row.machine = settings->machine ? settings->machine : row.machine;
    row.mhz = settings->mhz == 0 || (settings->mhz > 0 && row.mhz == 0) ? settings->mhz : row.mhz;
    if (!row.corunners) {
        row.corunners = (const char *const *)import->corunners;
        row.corunner_count = (int)g_strv_length(import->corunners);
    }
    if (import->failed || !check_name(import, row.line, "app", row.app) ||
        !check_name(import, row.line, "machine", row.machine))
        return;
    if (om_observation_is_sound(&row))
        import->failed = !pass_on(import, &row, import->error);
    else
        om_import_reject(import, row.line, "its %s (%g), watts, clock or time is out of range",
                         om_observation_field_name(row.unit), row.value);
}

double om_import_rounded(double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.9g", number), NULL);
}

double om_import_number(const char *text)
{
    char plain[64];
    if (!g_ascii_isdigit(*text) || g_strlcpy(plain, text, sizeof plain) >= sizeof plain ||
        strpbrk(plain, "xX"))
        return NAN;
    char *end = NULL;
    double number = g_ascii_strtod(g_strdelimit(plain, ",", '.'), &end);
    return *end || !isfinite(number) ? NAN : number;
}
