/* Slurm's accounting: a row for each job that completed. Its steps repeat its time and energy, so
 * they only supply what its own row lacks. */
#include <math.h>

#include "base/hostlist.h"
#include "import/sacct_rows.h"
#include "import/sacct_values.h"
#include "import/sharing.h"

/* A step's draw stands for its job's if it ran for this share of the job. */
static const double LEAST_STEP_SHARE = 0.9;

typedef struct {
    int line;
    const char *name, *partition;
    const char *size;    /* its nodes and CPUs, such as 8n256c */
    double seconds, end; /* NaN if not known, as are the next two */
    double watts;        /* of one node */
    double mhz;
    bool is_rejected, has_own_watts, has_two_clocks;
} job;

typedef struct {
    om_import *import;
    GTimeZone *zone;
    GStringChunk *texts;
    om_keys ids;
    om_ints latest; /* the job of each id; a requeued one has several */
    OM_VECTOR(job) jobs;
    om_sharing sharing;
    bool has_clocks;
} sacct_reader;

static bool is_cut(const om_sacct_row *row, om_sacct_field field)
{
    return row->has_fixed_widths && row->fields[field] && g_str_has_suffix(row->fields[field], "+");
}

/* How many names its NodeList has; NaN if it has none. */
static double count_listed(const om_sacct_row *row)
{
    double count = 0;
    const char *list = row->fields[OM_SACCT_NODES];
    return !list || is_cut(row, OM_SACCT_NODES) || om_hostlist_count(list, &count) ? NAN : count;
}

static double count_nodes(const om_sacct_row *row)
{
    if (row->fields[OM_SACCT_NODE_COUNT])
        return om_sacct_scaled(row->fields[OM_SACCT_NODE_COUNT], 1024);
    return row->fields[OM_SACCT_NODES] ? count_listed(row) : 1;
}

static double find_watts(sacct_reader *reader, const om_sacct_row *row, double seconds)
{
    const char *text = row->fields[OM_SACCT_JOULES];
    double joules = om_sacct_scaled(text, 1000);
    double watts = joules / seconds / count_nodes(row);
    if (!text || !*text || joules == 0)
        return NAN;
    if (!(watts <= 1e6)) {
        om_import_note(reader->import, row->line,
                       "the energy '%.40s' or the count of nodes cannot be right; such jobs have "
                       "no watts",
                       text);
        return NAN;
    }
    if (!row->fields[OM_SACCT_NODE_COUNT] && !row->fields[OM_SACCT_NODES])
        om_import_note(reader->import, 0, "with no NNodes column, watts assume one node a job");
    if (!row->fields[OM_SACCT_NODES] || !row->fields[OM_SACCT_END])
        om_import_note(reader->import, 0,
                       "watts are true only for jobs that had their nodes alone, which cannot be "
                       "checked without the columns NodeList and End");
    return watts;
}

static void take_clock(sacct_reader *reader, job *owner, const om_sacct_row *row)
{
    double mhz = om_sacct_mhz(row->fields[OM_SACCT_CLOCK]);
    if (isnan(mhz) || owner->is_rejected || reader->import->settings.mhz == 0)
        return;
    owner->has_two_clocks |= !isnan(owner->mhz) && owner->mhz != mhz;
    owner->mhz = mhz;
    reader->has_clocks = true;
}

static void take_step(sacct_reader *reader, const om_sacct_row *row, size_t id_length)
{
    int id = om_keys_find(&reader->ids, row->fields[OM_SACCT_ID], id_length);
    if (id < 0) {
        om_import_reject(reader->import, row->line, "this step has no row of its job above it");
        return;
    }
    job *owner = &reader->jobs.at[reader->latest.at[id]];
    double seconds = om_sacct_seconds(row->fields[OM_SACCT_ELAPSED]);
    take_clock(reader, owner, row);
    if (!owner->is_rejected && !owner->has_own_watts &&
        seconds >= LEAST_STEP_SHARE * owner->seconds)
        owner->watts = fmax(owner->watts, find_watts(reader, row, seconds));
}

static bool check_job(sacct_reader *reader, const om_sacct_row *row, const job *entry)
{
    om_import *import = reader->import;
    const char *state = row->fields[OM_SACCT_STATE];
    if (!state)
        om_import_note(import, 0, "with no State column, every job is taken to have completed");
    else if (g_ascii_strcasecmp(state, "COMPLETED") != 0 && strcmp(state, "CD") != 0)
        return om_import_reject(import, row->line, "the job is %.40s, not COMPLETED", state);
    if (isnan(entry->seconds))
        return om_import_reject(import, row->line, "'%.40s' is not an elapsed time",
                                row->fields[OM_SACCT_ELAPSED]);
    if (entry->seconds == 0)
        return om_import_reject(import, row->line, "the job ran for less than a second");
    if ((!import->settings.app && is_cut(row, OM_SACCT_NAME)) ||
        (!import->settings.machine && is_cut(row, OM_SACCT_PARTITION)))
        return om_import_reject(import, row->line, "sacct cut a name short; run it with -P");
    return true;
}

/* Jobs that failed were on their nodes too. */
static void note_stay(sacct_reader *reader, const om_sacct_row *row, const job *entry)
{
    double start = om_sacct_unix_seconds(row->fields[OM_SACCT_START], reader->zone);
    start = isnan(start) ? entry->end - entry->seconds : start;
    double end = isnan(entry->end) ? start + entry->seconds : entry->end;
    double nodes = count_listed(row);
    if (reader->sharing.stays.count + nodes > OM_MOST_STAYS)
        om_import_fail(reader->import, row->line,
                       "the jobs' nodes add up to more than the limit of %d; split the file",
                       OM_MOST_STAYS);
    else if (nodes > 0 && end > start)
        om_sharing_add(&reader->sharing, reader->jobs.count, row->fields[OM_SACCT_NODES], start,
                       end);
}

static const char *keep(sacct_reader *reader, const char *text)
{
    return text ? g_string_chunk_insert_const(reader->texts, text) : NULL;
}

static const char *keep_size(sacct_reader *reader, const om_sacct_row *row)
{
    double nodes = count_nodes(row);
    double cpus = om_sacct_scaled(row->fields[OM_SACCT_CPU_COUNT], 1024);
    g_autoptr(GString) size = g_string_new(NULL);
    if (nodes > 0)
        g_string_append_printf(size, "%.0fn", nodes);
    if (cpus > 0)
        g_string_append_printf(size, "%.0fc", cpus);
    return keep(reader, size->len > 0 ? size->str : "unknown");
}

static void take_job(sacct_reader *reader, const om_sacct_row *row)
{
    job entry = {.line = row->line,
                 .name = keep(reader, row->fields[OM_SACCT_NAME]),
                 .partition = keep(reader, row->fields[OM_SACCT_PARTITION]),
                 .size = keep_size(reader, row),
                 .seconds = om_sacct_seconds(row->fields[OM_SACCT_ELAPSED]),
                 .end = om_sacct_unix_seconds(row->fields[OM_SACCT_END], reader->zone),
                 .mhz = NAN};
    int id = om_names_add(&reader->ids, row->fields[OM_SACCT_ID]);
    const job *earlier = id < reader->latest.count ? &reader->jobs.at[reader->latest.at[id]] : NULL;
    if (earlier && !earlier->is_rejected && earlier->seconds == entry.seconds) {
        om_import_reject(reader->import, row->line, "the job is on line %d too", earlier->line);
        return;
    }
    entry.is_rejected = !check_job(reader, row, &entry);
    if (!entry.is_rejected && row->fields[OM_SACCT_END] && isnan(entry.end))
        om_import_note(reader->import, row->line,
                       "'%.40s' is no time such as 2024-01-31T12:00:00; such jobs have no date, "
                       "and are not checked for shared nodes",
                       row->fields[OM_SACCT_END]);
    entry.watts = entry.is_rejected ? NAN : find_watts(reader, row, entry.seconds);
    entry.has_own_watts = !isnan(entry.watts);
    take_clock(reader, &entry, row);
    note_stay(reader, row, &entry);
    if (id == reader->latest.count)
        om_vector_push(reader->latest, 0);
    reader->latest.at[id] = reader->jobs.count;
    om_vector_push(reader->jobs, entry);
}

static void take_row(void *context, const om_sacct_row *row)
{
    sacct_reader *reader = context;
    const char *id = row->fields[OM_SACCT_ID];
    /* An array's waiting tasks share a row, such as 7_[1-4,9%2]. */
    size_t length = strspn(id, strchr(id, '[') ? "0123456789_[]-,%:+" : "0123456789_+");
    if (!g_ascii_isdigit(*id) || (id[length] && id[length] != '.'))
        om_import_reject(reader->import, row->line, "'%.40s' is not a job's id", id);
    else if (id[length] == '.')
        take_step(reader, row, length);
    else if (is_cut(row, OM_SACCT_ID))
        om_import_reject(reader->import, row->line,
                         "sacct cut the id short, so this may be a step; run it with -P");
    else
        take_job(reader, row);
}

/* Rows of one app and machine type are averaged as repeats, which jobs of two sizes are not. */
static bool check_size(om_import *import, const job *entry)
{
    const char *app = import->settings.app ? import->settings.app : entry->name;
    const char *machine = import->settings.machine ? import->settings.machine : entry->partition;
    if (import->settings.splits_sizes || !app || !machine)
        return true;
    g_autofree char *key = g_strconcat(app, "\n", machine, NULL);
    int cell = om_names_add(&import->sized_cells, key);
    int size = om_names_add(&import->sizes, entry->size);
    if (cell == import->cell_sizes.count)
        om_vector_push(import->cell_sizes, size);
    int first = import->cell_sizes.at[cell];
    return size == first ||
           om_import_reject(import, entry->line,
                            "the job's nodes and CPUs are %s, but the first '%.60s' on '%.60s' had "
                            "%s; --by-size makes each size an app",
                            entry->size, app, machine, om_names_get(&import->sizes, first));
}

static void emit_job(sacct_reader *reader, const job *entry, bool is_shared)
{
    om_import *import = reader->import;
    if (entry->has_two_clocks) {
        om_import_reject(import, entry->line, "the job's steps asked for different clocks");
        return;
    }
    if (reader->has_clocks && isnan(entry->mhz) && import->settings.mhz < 0) {
        om_import_reject(import, entry->line,
                         "the job names no clock, and others do; give its clock with --mhz, or "
                         "--mhz 0 to leave out all clocks");
        return;
    }
    if (!check_size(import, entry))
        return;
    bool splits = import->settings.splits_sizes && entry->name && *entry->name;
    g_autofree char *sized_name = splits ? g_strconcat(entry->name, "-", entry->size, NULL) : NULL;
    om_observation row = om_import_new_row(entry->line);
    row.app = splits ? sized_name : entry->name;
    row.machine = entry->partition;
    row.mhz = (int)fmax(entry->mhz, 0);
    row.unit = OM_FIELD_SECONDS;
    row.value = entry->seconds;
    row.unix_seconds = (gint64)fmin(fmax(entry->end, 0), 1e15);
    if (is_shared && !import->settings.corunners)
        om_import_note(import, entry->line,
                       "this job shared a node with another; such jobs have no watts, and their "
                       "times count as if they had run alone");
    else if (!isnan(entry->watts))
        row.watts = om_import_rounded(entry->watts);
    om_import_emit(import, row);
}

void om_import_sacct(om_import *import)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    sacct_reader reader = {import, zone, .texts = texts};
    om_sacct_each_row(import, take_row, &reader);
    g_autofree bool *shared = om_sharing_find(&reader.sharing, reader.jobs.count);
    for (int i = 0; i < reader.jobs.count && !import->failed; i++)
        if (!reader.jobs.at[i].is_rejected)
            emit_job(&reader, &reader.jobs.at[i], shared[i]);
    om_keys_clear(&reader.ids);
    om_sharing_clear(&reader.sharing);
    g_free(reader.latest.at);
    g_free(reader.jobs.at);
}
