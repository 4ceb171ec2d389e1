/* An outlet to profiles.csv. It always has every column, so that tables can be joined with cat. */
#include <errno.h>
#include <fcntl.h>
#include <oppmap/limits.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/lines.h"
#include "report/sheet.h"
#include "service/outlet_kind.h"

typedef struct {
    om_observation observation;
    const char *corunners;
    double values[OM_FIELD_COUNT]; /* of the units */
    double unix_seconds;
} csv_row;

#define COLUMN(member, key, kind) OM_FIELD(csv_row, member, key, NULL, kind, OM_IN_CSV)

static const om_field FIELDS[] = {
    COLUMN(observation.app, "app", OM_TEXT),
    COLUMN(observation.machine, "machine", OM_TEXT),
    COLUMN(observation.mhz, "mhz", OM_POSITIVE),
    COLUMN(corunners, "corunners", OM_TEXT),
    COLUMN(values[OM_FIELD_IPS], "ips", OM_REAL),
    COLUMN(values[OM_FIELD_RATE], "rate", OM_REAL),
    COLUMN(values[OM_FIELD_SECONDS], "seconds", OM_REAL),
    COLUMN(observation.watts, "watts", OM_REAL),
    COLUMN(observation.package_watts, "package_watts", OM_REAL),
    COLUMN(unix_seconds, "unix_seconds", OM_COUNT),
    {0},
};

typedef struct {
    const om_archive *held;
    int first;
    csv_row row;
    GString *corunners;
} row_maker;

static const void *make_row(const om_section *section, int index)
{
    row_maker *maker = section->source;
    const char *names[OM_MAX_SLOTS];
    csv_row *row = &maker->row;
    row->observation = om_archive_get(maker->held, maker->first + index, names);
    g_string_truncate(maker->corunners, 0);
    for (int i = 0; i < row->observation.corunner_count; i++) {
        /* Each item is read with one apostrophe fewer, and the writer guards only the first. */
        if (i > 0)
            g_string_append(maker->corunners, om_text_is_formula(names[i]) ? "&'" : "&");
        g_string_append(maker->corunners, names[i]);
    }
    row->observation.corunners = NULL;
    row->corunners = maker->corunners->str;
    for (om_observation_field unit = OM_FIELD_IPS; unit <= OM_FIELD_SECONDS; unit++)
        row->values[unit] = unit == row->observation.unit ? row->observation.value : NAN;
    row->unix_seconds = row->observation.unix_seconds ? (double)row->observation.unix_seconds : NAN;
    return row;
}

/* With a header. The caller frees it. */
static char *print(const om_archive *held, om_parcel parcel)
{
    g_autoptr(GString) corunners = g_string_new(NULL);
    row_maker maker = {held, parcel.first, .corunners = corunners};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        g_error("out of memory");
    om_sheet_print_csv(
        stream, &(om_section){.fields = FIELDS, OM_MADE_ROWS(make_row, &maker, parcel.count)});
    fclose(stream);
    return text;
}

static bool fail_system(const om_outlet *outlet, om_error *error)
{
    return om_fail(error, OM_ERROR_SYSTEM, "%s: %s", outlet->destination.file,
                   errno == EWOULDBLOCK ? "another oppmap is writing to it" : g_strerror(errno));
}

/* Rows may be added only below our own header, and after a whole line. */
static bool check_file(om_outlet *outlet, off_t size, om_error *error)
{
    const char *path = outlet->destination.file;
    g_autofree char *header = g_strchomp(print(&outlet->held, (om_parcel){0}));
    om_lines lines;
    bool is_ours = om_lines_open(&lines, path, error) && om_lines_next(&lines) &&
                   gzdirect(lines.file) && strcmp(lines.text, header) == 0;
    om_lines_close(&lines);
    if (lines.failed)
        return false;
    if (!is_ours)
        return om_fail_at(error, (om_location){.path = path, .line = 1},
                          "rows can be added only to a plain file with the header %s; give "
                          "another file, or rewrite this one with 'oppmap import profiles'",
                          header);
    char last = 0;
    if (pread(outlet->file, &last, 1, size - 1) != 1)
        return fail_system(outlet, error);
    return last == '\n' ||
           om_fail_at(error, (om_location){.path = path},
                      "the last line has no ending, so it may be cut short; end or remove it");
}

static bool open_file(om_outlet *outlet, om_error *error)
{
    if (!outlet->destination.file)
        return true;
    outlet->file = open(outlet->destination.file, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (outlet->file < 0 || flock(outlet->file, LOCK_EX | LOCK_NB) != 0)
        return fail_system(outlet, error);
    off_t size = lseek(outlet->file, 0, SEEK_END);
    outlet->has_header = size > 0;
    return size < 0 ? fail_system(outlet, error) : size == 0 || check_file(outlet, size, error);
}

/* All of it or, where the disk is full, none. */
static bool append(om_outlet *outlet, const char *text, om_error *error)
{
    off_t size = lseek(outlet->file, 0, SEEK_END);
    ssize_t written = 0;
    while (*text && (written = write(outlet->file, text, strlen(text))) > 0)
        text += written;
    if (!*text && fdatasync(outlet->file) == 0)
        return true;
    fail_system(outlet, error);
    return ftruncate(outlet->file, size) != 0 && fail_system(outlet, error);
}

static bool write_rows(om_outlet *outlet, om_parcel parcel, om_stored *stored, om_error *error)
{
    g_autofree char *table = print(&outlet->held, parcel);
    const char *text = outlet->has_header ? strchr(table, '\n') + 1 : table;
    FILE *stream = outlet->destination.stream;
    if (outlet->file >= 0 && !append(outlet, text, error))
        return false;
    if (outlet->file < 0 && (fputs(text, stream) < 0 || fflush(stream) != 0))
        return om_fail(error, OM_ERROR_SYSTEM, "the rows could not be written: %s",
                       g_strerror(errno));
    outlet->has_header = true;
    stored->added += parcel.count;
    return true;
}

static bool recall(om_outlet *outlet, om_observation_sink sink, om_error *error)
{
    g_autofree char *header = print(&outlet->held, (om_parcel){0});
    /* A byte-order mark and a carriage return may lengthen a lone header. */
    bool has_rows =
        outlet->file >= 0 && lseek(outlet->file, 0, SEEK_END) > (off_t)strlen(header) + 4;
    return !has_rows || om_observations_read(om_file(outlet->destination.file), sink, error);
}

typedef struct {
    const om_archive *held;
    int first, end;
} row_span;

static const om_keys *name_machines(void *context)
{
    return &((const row_span *)context)->held->machine_names;
}

static bool replay_span(void *context, om_observation_sink sink, om_error *error)
{
    static const om_location columns[OM_FIELD_COUNT];
    const row_span *span = context;
    const char *names[OM_MAX_SLOTS];
    for (int i = span->first; i < span->end; i++) {
        const om_record *record = &span->held->records.at[i];
        om_observation row = om_archive_get(span->held, i, names);
        row.line = (int)record->id;
        row.columns = columns;
        /* A machines.csv may yet bring wandering clocks under their limit, so they are told apart
         * only where a 0 could conflict. */
        if (row.mhz > 0 && !span->held->apps.at[record->app].has_zero)
            row.mhz = (int)OM_MHZ_RANGE.least;
        if (!sink.add(sink.context, &row, error))
            return false;
    }
    return true;
}

/* Whether the rows of these parcels, and of those between them, make a profile. */
static bool check_parcels(const om_outlet *outlet, int first, int last, om_error *error)
{
    om_parcel from = outlet->parcels.at[first];
    om_parcel to = outlet->parcels.at[last];
    row_span span = {&outlet->held, from.first, to.first + to.count};
    if (span.first == span.end)
        return true;
    g_autofree char *name =
        first == last ? g_strdup(to.source) : g_strdup_printf("%s and %s", from.source, to.source);
    om_stored_profiles rows = {name, &outlet->held.machines, name_machines, replay_span, &span};
    g_autoptr(om_input) input = om_input_from(&(om_sources){.stored = &rows}, error);
    return input;
}

/* A failure is narrowed down, so that its message names the files at odds. */
static bool check_rows(const om_outlet *outlet, om_error *error)
{
    if (outlet->parcels.count == 0 || check_parcels(outlet, 0, outlet->parcels.count - 1, error))
        return true;
    int last = 0;
    while (check_parcels(outlet, 0, last, error))
        last++;
    for (int first = last; check_parcels(outlet, first, last, error); first--)
        continue;
    return false;
}

const om_outlet_kind om_outlet_to_csv = {open_file, write_rows, recall, NULL, check_rows};
