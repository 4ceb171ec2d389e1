/* turbostat output: a row for each interval. Its summary row totals the packages' watts, and
 * averages the CPUs' clocks. */
#include <math.h>

#include "import/import.h"

#define CLEAN_COMMAND "turbostat --quiet --out FILE COMMAND"

enum {
    PACKAGE,
    CORE,
    CPU,
    AVERAGE_MHZ,
    BUSY_MHZ,
    IPC,
    INTERRUPTS,
    WATTS,
    JOULES,
    TIME_OF_DAY,
    COLUMN_COUNT
};

static const char *const TITLES[] = {
    "Package", "Core", "CPU",     "Avg_MHz", "Bzy_MHz",
    "IPC",     "IRQ",  "PkgWatt", "Pkg_J",   "Time_Of_Day_Seconds"};

typedef struct {
    int line; /* of its summary; 0 if there is none in hand */
    double summary[COLUMN_COUNT];
    double seconds;
    int cpus, garbled_line;
    double mhz, ips, interrupts; /* summed over the CPUs' rows */
} interval;

typedef struct {
    om_import *import;
    OM_VECTOR(char *) words;
    int positions[COLUMN_COUNT];
    int width;        /* 0 before the first header */
    int place_column; /* that holds a '-' in summary rows; -1 if all rows are summaries */
    double seconds;   /* printed above the next table, for a command; or NaN */
    interval now;
} turbostat_reader;

/* With --cpu, some CPUs have no row. The summary shows that, since it still covers them all. */
static bool has_every_cpu(const interval *now)
{
    double mhz = now->summary[AVERAGE_MHZ];
    return now->cpus > 0 && fabs(now->mhz / now->cpus - mhz) <= 1 + 0.01 * mhz &&
           !(fabs(now->summary[INTERRUPTS] - now->interrupts) > 0);
}

/* Only the interrupts prove that no row is missing: clocks may agree by chance. */
static bool contradicts(const interval *now, int cpus)
{
    return cpus < now->cpus ||
           (cpus > now->cpus && has_every_cpu(now) && now->summary[INTERRUPTS] > 0);
}

static const char *find_value(const turbostat_reader *reader, om_observation *row)
{
    const om_import_settings *settings = &reader->import->settings;
    const interval *now = &reader->now;
    if (settings->unit == OM_IMPORT_SECONDS) {
        row->unit = OM_FIELD_SECONDS;
        row->value = now->seconds;
        return row->value > 0 ? NULL : "only a command's run has a time; run: " CLEAN_COMMAND;
    }
    if (settings->cpus < 0 && !has_every_cpu(now))
        return "the rows do not cover every CPU; give their number with --cpus, or "
               "run: " CLEAN_COMMAND;
    row->unit = OM_FIELD_IPS;
    row->value = om_import_rounded(settings->cpus < 0 ? now->ips
                                                      : now->summary[AVERAGE_MHZ] * 1e6 *
                                                            now->summary[IPC] * settings->cpus);
    return row->value > 0 ? NULL : "no instructions were counted";
}

static void emit_interval(turbostat_reader *reader)
{
    om_import *import = reader->import;
    const interval *now = &reader->now;
    om_observation row = om_import_new_row(now->line);
    const char *fault = now->garbled_line
                            ? "a number is missing or wrong, so the interval is left out"
                            : find_value(reader, &row);
    if (fault) {
        om_import_reject(import, MAX(now->line, now->garbled_line), "%s", fault);
        return;
    }
    if (row.unit == OM_FIELD_IPS && import->settings.cpus > 0 &&
        contradicts(now, import->settings.cpus))
        om_import_fail(import, now->line,
                       "--cpus is %d, but this interval has rows for %d CPUs; give the machine's "
                       "count, or leave it out",
                       import->settings.cpus, now->cpus);
    double watts = fmax(now->summary[WATTS], now->summary[JOULES] / now->seconds);
    if (watts > 0)
        row.package_watts = om_import_rounded(watts);
    else if (now->summary[JOULES] > 0)
        om_import_note(import, now->line, "joules with no time give no watts; leave out --Joules");
    if (now->cpus > 0 && now->mhz < 0.5 * now->summary[BUSY_MHZ])
        om_import_note(import, now->line, "less than half a CPU was busy; did the app run?");
    if (import->settings.mhz < 0)
        row.mhz = (int)fmin(fmax(now->summary[BUSY_MHZ], 0), G_MAXINT);
    row.unix_seconds = (gint64)fmin(fmax(now->summary[TIME_OF_DAY], 0), 1e15);
    om_import_emit(import, row);
}

static void end_interval(turbostat_reader *reader)
{
    if (reader->now.line > 0)
        emit_interval(reader);
    reader->now = (interval){0};
}

static bool take_header(turbostat_reader *reader, int line)
{
    int positions[COLUMN_COUNT];
    int known = 0;
    for (int column = 0; column < COLUMN_COUNT; column++) {
        positions[column] = -1;
        for (int i = 0; i < reader->words.count; i++)
            if (g_ascii_strcasecmp(reader->words.at[i], TITLES[column]) == 0)
                positions[column] = i;
        known += column >= AVERAGE_MHZ && column != INTERRUPTS && positions[column] >= 0;
    }
    /* The report above the tables names some of these too, in lines with colons. */
    if (known == 0 || strchr(reader->words.at[0], ':'))
        return false;
    end_interval(reader);
    memcpy(reader->positions, positions, sizeof positions);
    reader->width = reader->words.count;
    reader->place_column = MAX(positions[CPU], MAX(positions[CORE], positions[PACKAGE]));
    if (reader->import->settings.unit != OM_IMPORT_SECONDS &&
        (positions[IPC] < 0 || positions[AVERAGE_MHZ] < 0))
        om_import_fail(reader->import, line,
                       "instructions need the columns IPC and Avg_MHz; --unit seconds takes a "
                       "command's run time. Run: " CLEAN_COMMAND);
    return true;
}

/* NaN if the table lacks the column. A column that it has must hold a number. */
static double read_cell(turbostat_reader *reader, int column, int line)
{
    int position = reader->positions[column];
    if (position < 0)
        return NAN;
    const char *word = position < reader->words.count ? reader->words.at[position] : "";
    /* A CPU that never woke has an IPC of 0/0. */
    double number = column == IPC && g_str_has_suffix(word, "nan") ? 0 : om_import_number(word);
    if (isnan(number) && reader->now.garbled_line == 0)
        reader->now.garbled_line = line;
    return number;
}

static void take_summary(turbostat_reader *reader, int line)
{
    end_interval(reader);
    reader->now = (interval){.line = line, .seconds = reader->seconds};
    reader->seconds = NAN;
    for (int column = AVERAGE_MHZ; column < COLUMN_COUNT; column++)
        reader->now.summary[column] = read_cell(reader, column, line);
    if (reader->words.count == reader->width)
        return;
    reader->now.garbled_line = line;
    if (reader->place_column < 0 && reader->words.count < reader->width)
        om_import_fail(reader->import, line,
                       "with no CPU column, summaries cannot be told from CPUs' rows; "
                       "run: " CLEAN_COMMAND);
}

/* Rows are ragged only to the right of these columns, where cores and packages have theirs. */
static void take_cpu(turbostat_reader *reader, int line)
{
    if (reader->now.line == 0) {
        om_import_reject(reader->import, line, "this CPU's row has no summary row above it");
        return;
    }
    double mhz = read_cell(reader, AVERAGE_MHZ, line);
    reader->now.cpus++;
    reader->now.mhz += mhz;
    reader->now.ips += mhz * 1e6 * read_cell(reader, IPC, line);
    reader->now.interrupts += read_cell(reader, INTERRUPTS, line);
}

static void take_line(void *context, char *text, int line)
{
    turbostat_reader *reader = context;
    char *rest = NULL;
    reader->words.count = 0;
    for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        om_vector_push(reader->words, word);
    if (reader->words.count == 0)
        return;
    char **words = reader->words.at;
    int place = reader->place_column;
    if (!g_ascii_isdigit(*words[0]) && strcmp(words[0], "-") != 0)
        take_header(reader, line);
    else if (reader->words.count == 2 && strcmp(words[1], "sec") == 0)
        reader->seconds = om_import_number(words[0]);
    else if (reader->width == 0)
        return;
    else if (place < 0 || (place < reader->words.count && strcmp(words[place], "-") == 0))
        take_summary(reader, line);
    else
        take_cpu(reader, line);
}

void om_import_turbostat(om_import *import)
{
    turbostat_reader reader = {.import = import, .seconds = NAN};
    om_import_each_line(import, take_line, &reader);
    end_interval(&reader);
    if (reader.width == 0)
        om_import_fail(import, 0, "found no table of turbostat; run: " CLEAN_COMMAND);
    g_free(reader.words.at);
}
