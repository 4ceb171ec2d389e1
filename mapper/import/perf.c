/* `perf stat` output: a row for each run in the file. */
#include <math.h>

#include "import/import.h"
#include "import/perf_sample.h"

#define CLEAN_COMMAND "LC_ALL=C perf stat -x, -e instructions,duration_time -o FILE COMMAND"

static const char HEADING[] = "Performance counter stats for ";
static const double LEAST_TRUSTED_SHARE = 0.05;

typedef struct {
    int line;
    double seconds, instructions, joules; /* NaN if not known */
} stretch;

typedef struct {
    om_import *import;
    om_perf_sample sample;

    /* Of the run in hand. */
    OM_VECTOR(stretch) stretches;
    int heading_line; /* 0 if it has no heading */
    char *command;    /* NULL unless the heading names one */
    bool is_system_wide, is_unsupported;
    double elapsed_seconds;
    double last_stamp; /* 0 unless it has intervals */
    int garbled_line;

    stretch summed; /* the intervals just before, which --summary prints again; or zeros */
} perf_reader;

static void end_sample(perf_reader *reader)
{
    om_perf_sample *sample = &reader->sample;
    if (sample->line == 0)
        return;
    double share = 1;
    sample->is_system_wide |= reader->is_system_wide;
    reader->is_unsupported |= sample->is_unsupported;
    stretch part = {sample->line, sample->duration_seconds,
                    om_perf_sample_instructions(sample, &share), sample->joules};
    if (share < LEAST_TRUSTED_SHARE)
        om_import_note(reader->import, sample->line,
                       "instructions were counted for only %.2g%% of the time; count fewer events",
                       100 * share);
    if (!isnan(sample->stamp)) {
        part.seconds = isnan(part.seconds) ? sample->stamp - reader->last_stamp : part.seconds;
        reader->last_stamp = sample->stamp;
    } else if (!isnan(reader->elapsed_seconds)) {
        part.seconds = reader->elapsed_seconds;
    } else if (isnan(part.seconds)) {
        double given = reader->import->settings.seconds;
        part.seconds = isnan(given) ? sample->clock_seconds : given;
    }
    om_vector_push(reader->stretches, part);
    om_perf_sample_reset(sample);
}

/* Over the stretches that have what the unit needs. */
static stretch add_up(perf_reader *reader, bool needs_instructions)
{
    const stretch *parts = reader->stretches.at;
    int count = reader->stretches.count;
    bool has_any = false;
    for (int i = 0; i < count; i++)
        has_any |= !isnan(parts[i].instructions);
    stretch total = {0};
    for (int i = 0; i < count; i++) {
        if (needs_instructions && has_any && isnan(parts[i].instructions)) {
            om_import_reject(reader->import, parts[i].line,
                             "this interval has no count of instructions");
        } else if (needs_instructions && i == 0 && count > 2 &&
                   parts[0].seconds > 1.5 * parts[1].seconds) {
            om_import_reject(reader->import, parts[i].line,
                             "the start of the run is missing, so this interval has no length");
        } else {
            total.seconds += parts[i].seconds;
            total.instructions += parts[i].instructions;
            total.joules += parts[i].joules;
        }
    }
    return total;
}

static const char *find_fault(const perf_reader *reader, stretch total, bool is_ips)
{
    if (!(total.seconds > 0))
        return "the run has no elapsed time; give --seconds, or run: " CLEAN_COMMAND;
    if (!is_ips || total.instructions > 0)
        return NULL;
    return reader->is_unsupported
               ? "that machine could not count instructions; --unit seconds takes the run time"
               : "the run has no count of instructions; give --unit seconds, or "
                 "run: " CLEAN_COMMAND;
}

/* What either lacks does not tell them apart. */
static bool repeats(stretch total, stretch summed)
{
    return summed.seconds > 0 && !(fabs(total.seconds / summed.seconds - 1) > 0.02) &&
           !(fabs(total.instructions / summed.instructions - 1) > 0.02);
}

static void emit_run(perf_reader *reader)
{
    om_import *import = reader->import;
    bool is_ips = import->settings.unit != OM_IMPORT_SECONDS;
    stretch total = add_up(reader, is_ips);
    om_observation row = om_import_new_row(reader->heading_line ? reader->heading_line
                                                                : reader->stretches.at[0].line);
    bool is_summary = reader->last_stamp == 0 && repeats(total, reader->summed);
    reader->summed = reader->last_stamp > 0 ? total : (stretch){0};
    const char *fault = find_fault(reader, total, is_ips);
    if (is_summary)
        return;
    if (fault) {
        om_import_reject(import, row.line, "%s", fault);
        return;
    }
    if (!isnan(import->settings.seconds) && import->settings.seconds != total.seconds)
        om_import_note(import, row.line,
                       "this run has its own time of %g s; --seconds is not used for such runs",
                       total.seconds);
    if (reader->is_system_wide && is_ips)
        om_import_note(import, row.line, "the counts are of whole CPUs, whatever ran on them");
    row.app = reader->command;
    row.unit = is_ips ? OM_FIELD_IPS : OM_FIELD_SECONDS;
    row.value = om_import_rounded(is_ips ? total.instructions / total.seconds : total.seconds);
    if (total.joules > 0)
        row.package_watts = om_import_rounded(total.joules / total.seconds);
    om_import_emit(import, row);
}

static void end_run(perf_reader *reader)
{
    end_sample(reader);
    if (reader->stretches.count == 0 && reader->heading_line > 0)
        om_vector_push(reader->stretches,
                       (stretch){reader->heading_line, reader->elapsed_seconds, NAN, NAN});
    if (reader->garbled_line > 0)
        om_import_reject(
            reader->import, reader->garbled_line,
            "this counter cannot be read, so its run is left out; run: " CLEAN_COMMAND);
    else if (reader->stretches.count > 0)
        emit_run(reader);
    else
        return;
    reader->stretches.count = reader->heading_line = reader->garbled_line = 0;
    reader->is_system_wide = reader->is_unsupported = false;
    reader->elapsed_seconds = NAN;
    reader->last_stamp = 0;
    g_clear_pointer(&reader->command, g_free);
}

/* `subject` is 'COMMAND', 'system wide', 'CPU(s) 0' or process id '12', and perhaps a count of
 * runs.
 */
static void take_heading(perf_reader *reader, char *subject, int line)
{
    end_run(reader);
    reader->heading_line = line;
    reader->is_system_wide =
        g_str_has_prefix(subject, "'system wide'") || g_str_has_prefix(subject, "'CPU(s) ");
    char *end = strrchr(subject, '\'');
    if (*subject == '\'' && end > subject && !reader->is_system_wide)
        reader->command = g_strstrip(g_strndup(subject + 1, end - subject - 1));
}

/* Seconds are never grouped, so any mark in them is the decimal one. */
static void take_elapsed(perf_reader *reader, char *text, int line)
{
    text += strspn(text, " \t");
    text[strcspn(text, " \t")] = '\0';
    reader->elapsed_seconds = om_import_number(text);
    if (isnan(reader->elapsed_seconds))
        reader->garbled_line = line;
    if (reader->heading_line == 0 && reader->sample.line == 0)
        reader->heading_line = line;
    end_run(reader);
}

/* Only text marks where a run starts. Otherwise a counter comes again, or time goes back. */
static void take_counter(perf_reader *reader, const om_perf_line *counter, int line)
{
    const om_perf_sample *sample = &reader->sample;
    bool is_repeat = om_perf_sample_has(sample, counter);
    bool is_unmarked = reader->heading_line == 0 && isnan(counter->stamp);
    if (sample->line > 0 && (isnan(counter->stamp) != isnan(sample->stamp) ||
                             counter->stamp < sample->stamp || (is_repeat && is_unmarked)))
        end_run(reader);
    else if (counter->stamp > sample->stamp)
        end_sample(reader);
    else if (is_repeat)
        return;
    om_perf_sample_add(&reader->sample, counter, line);
}

static void take_line(void *context, char *text, int line)
{
    perf_reader *reader = context;
    char *heading = strstr(text, HEADING);
    if (heading) {
        take_heading(reader, heading + strlen(HEADING), line);
        return;
    }
    if (g_str_has_prefix(text, "# started on")) {
        end_run(reader);
        reader->summed = (stretch){0};
        return;
    }
    if (strstr(text, " seconds time elapsed")) {
        take_elapsed(reader, text, line);
        return;
    }
    om_perf_line counter;
    om_perf_outcome outcome = om_perf_line_parse(text, &counter);
    if (outcome == OM_PERF_DECIMAL_COMMA)
        om_import_fail(
            reader->import, line,
            "decimal commas cannot be told from those between the fields; run: " CLEAN_COMMAND);
    else if (outcome == OM_PERF_GARBLED && (reader->heading_line > 0 || reader->sample.line > 0))
        reader->garbled_line = reader->garbled_line ? reader->garbled_line : line;
    else if (outcome == OM_PERF_GARBLED)
        om_import_reject(reader->import, line, "this counter cannot be read; run: " CLEAN_COMMAND);
    else if (counter.event != OM_PERF_OTHER)
        take_counter(reader, &counter, line);
}

void om_import_perf(om_import *import)
{
    int earlier = import->taken + import->rejected;
    perf_reader reader = {.import = import, .elapsed_seconds = NAN};
    om_perf_sample_reset(&reader.sample);
    om_import_each_line(import, take_line, &reader);
    end_run(&reader);
    if (import->taken + import->rejected == earlier)
        om_import_fail(import, 0,
                       "found no run of perf stat, which prints to standard error; "
                       "run: " CLEAN_COMMAND);
    om_perf_sample_clear(&reader.sample);
    g_free(reader.stretches.at);
}
