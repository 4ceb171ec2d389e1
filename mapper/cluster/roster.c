#include "cluster/roster.h"

#include <oppmap/limits.h>

enum {
    JOB,
    NODE,
    TASK,
    MHZ,
    PINNED,
    SPEED,
    COLUMN_COUNT
};

static const om_column COLUMNS[] = {
    [JOB] = {"job", OM_REQUIRED},       [NODE] = {"node", OM_BLANKABLE},
    [TASK] = {"task", OM_OPTIONAL},     [MHZ] = {"mhz", OM_OPTIONAL},
    [PINNED] = {"pinned", OM_OPTIONAL}, [SPEED] = {"speed", OM_OPTIONAL},
};

typedef struct {
    int job, node; /* -1 if there is no such */
    int number;    /* -1 if not given */
    bool pinned;
    om_stray names; /* filled in only if the row may turn out stray */
} row;

typedef struct {
    const om_cluster *cluster;
    om_roster *roster;
    om_table *table;
    int *line;   /* of each task; below 0 if that row leaves it unplaced */
    int *hosted; /* tasks on each node */
    /* Rows whose number is not one of their job's own. They take whatever tasks are left: when task
     * 3 of 5 ends, the job has 4 tasks and one of them is still called 4. */
    OM_VECTOR(row) deferred;
    om_keys deferred_numbers;
    int last_job, last_node;
} roster_reader;

om_roster *om_roster_new(const om_cluster *cluster)
{
    om_roster *roster = g_new0(om_roster, 1);
    roster->node = om_ints_filled(cluster->task_count, -1);
    roster->number = g_new0(int, cluster->task_count + 1);
    roster->pinned = g_new0(bool, cluster->task_count + 1);
    roster->mhz = g_new0(int, om_keys_count(&cluster->node_names));
    roster->texts = g_string_chunk_new(1024);
    for (int j = 0; j < cluster->jobs.count; j++)
        for (int i = 0; i < cluster->jobs.at[j].tasks; i++)
            roster->number[cluster->jobs.at[j].first_task + i] = i;
    return roster;
}

void om_roster_free(om_roster *roster)
{
    if (!roster)
        return;
    g_free(roster->path);
    g_free(roster->node);
    g_free(roster->number);
    g_free(roster->pinned);
    g_free(roster->mhz);
    g_free(roster->strays.at);
    g_string_chunk_free(roster->texts);
    g_free(roster);
}

void om_roster_excuse_pinned_gangs(const om_roster *current, om_cluster *cluster)
{
    for (int j = 0; j < cluster->jobs.count && current->has_pins; j++) {
        const om_job *job = &cluster->jobs.at[j];
        om_rules *rules = &cluster->rules.at[job->rules]; /* the job's own, if it is all-or-none */
        int running = 0;
        bool is_pinned = false;
        for (int task = job->first_task; task < job->first_task + job->tasks && rules->all_or_none;
             task++) {
            bool runs =
                current->node[task] >= 0 && !om_cluster_is_down(cluster, current->node[task]);
            running += runs;
            is_pinned |= runs && current->pinned[task];
        }
        if (!is_pinned || running == job->tasks)
            continue;
        rules->all_or_none = FALSE;
        om_warn_at(cluster->warnings, (om_location){.path = current->path, .column = "pinned"},
                   "job '%s' is all_or_none but is pinned with %d of %d tasks running, so it may "
                   "stay incomplete",
                   om_names_get(&cluster->job_names, j), running, job->tasks);
    }
}

char *om_roster_describe(const om_cluster *cluster, const om_stray *stray)
{
    int job = om_names_find(&cluster->job_names, stray->job);
    if (stray->task >= 0)
        return g_strdup_printf("there is no node '%s'", stray->node);
    return job < 0 ? g_strdup_printf("there is no job '%s'", stray->job)
                   : g_strdup_printf("job '%s' has more tasks placed than its %d", stray->job,
                                     cluster->jobs.at[job].tasks);
}

/* Rows mostly name the same thing as the one before, or the next. */
static int find_near(const om_keys *names, const char *name, int *last)
{
    for (int id = MAX(*last, 0); id < MIN(*last + 2, om_keys_count(names)); id++)
        if (strcmp(om_names_get(names, id), name) == 0)
            return *last = id;
    return *last = om_names_find(names, name);
}

static void read_clock(roster_reader *reader, int node)
{
    int mhz = (int)lround(om_table_number(reader->table, MHZ, OM_MHZ_RANGE));
    int *known = &reader->roster->mhz[node];
    if (mhz && *known && mhz != *known)
        om_table_fail(reader->table, MHZ,
                      "an earlier row has this node at %d MHz, and a node has one clock", *known);
    *known = MAX(*known, mhz);
    if (++reader->hosted[node] > OM_MAX_SLOTS)
        om_table_fail(reader->table, NODE, "more tasks on one node than the limit of %d",
                      OM_MAX_SLOTS);
}

/* `task` is -1 if the job has none left for this row. */
static void assign(roster_reader *reader, const row *entry, int task)
{
    om_roster *roster = reader->roster;
    if (task < 0 || entry->node < 0) {
        om_stray stray = entry->names;
        stray.task = task;
        om_vector_push(roster->strays, stray);
    }
    if (task < 0)
        return;
    reader->line[task] = entry->names.line;
    roster->node[task] = entry->node;
    roster->pinned[task] = entry->pinned && entry->node >= 0;
    roster->has_pins |= roster->pinned[task];
    if (entry->number >= 0)
        roster->number[task] = entry->number;
}

static void defer(roster_reader *reader, const row *entry)
{
    int count = om_keys_count(&reader->deferred_numbers);
    if (entry->job >= 0 && entry->number >= 0 &&
        om_keys_add(&reader->deferred_numbers, (int[]){entry->job, entry->number},
                    2 * sizeof(int)) < count)
        om_table_fail(reader->table, TASK, "task %d of this job is listed twice", entry->number);
    if (reader->deferred.count == OM_MAX_TASKS)
        om_table_fail(reader->table, -1, "more rows than the limit of %d", OM_MAX_TASKS);
    om_vector_push(reader->deferred, *entry);
}

static void read_row(roster_reader *reader)
{
    const om_cluster *cluster = reader->cluster;
    om_table *table = reader->table;
    const char *job = om_table_name(table, JOB);
    const char *node = om_table_name(table, NODE);
    row entry = {.job = find_near(&cluster->job_names, job, &reader->last_job),
                 .node = *node ? find_near(&cluster->node_names, node, &reader->last_node) : -1,
                 .number = om_table_integer(table, TASK, (om_range){0, G_MAXINT, -1}),
                 .pinned = om_table_flag(table, PINNED)};
    bool is_own =
        entry.job >= 0 && entry.number >= 0 && entry.number < cluster->jobs.at[entry.job].tasks;
    int task = is_own ? cluster->jobs.at[entry.job].first_task + entry.number : -1;
    entry.names = (om_stray){.number = entry.number, .line = om_table_at(table, -1).line};
    if (is_own && reader->line[task])
        om_table_fail(table, TASK, "task %d of this job is listed twice, first on %s", entry.number,
                      om_name_row(reader->roster->path, abs(reader->line[task])).text);
    if (is_own)
        reader->line[task] = -entry.names.line;
    if (!*node)
        return;

    if (entry.node >= 0)
        read_clock(reader, entry.node);
    if (!is_own || entry.node < 0) {
        entry.names.job = g_string_chunk_insert_const(reader->roster->texts, job);
        entry.names.node = g_string_chunk_insert(reader->roster->texts, node);
    }
    if (is_own)
        assign(reader, &entry, task);
    else
        defer(reader, &entry);
}

static void assign_deferred(roster_reader *reader)
{
    g_autofree int *next = g_new0(int, reader->cluster->jobs.count + 1);
    for (int i = 0; i < reader->deferred.count; i++) {
        const row *entry = &reader->deferred.at[i];
        int task = -1;
        if (entry->job >= 0) {
            const om_job *job = &reader->cluster->jobs.at[entry->job];
            while (next[entry->job] < job->tasks &&
                   reader->line[job->first_task + next[entry->job]] > 0)
                next[entry->job]++;
            task = next[entry->job] < job->tasks ? job->first_task + next[entry->job] : -1;
        }
        assign(reader, entry, task);
    }
}

om_roster *om_roster_read(const om_cluster *cluster, om_source source, om_error *error)
{
    g_autoptr(om_roster) roster = om_roster_new(cluster);
    g_autofree int *line = g_new0(int, cluster->task_count + 1);
    g_autofree int *hosted = g_new0(int, om_keys_count(&cluster->node_names));
    roster->path = g_strdup(source.path);
    roster_reader reader = {.cluster = cluster,
                            .roster = roster,
                            .table =
                                om_table_open(source, (om_schema){COLUMNS, COLUMN_COUNT}, error),
                            .line = line,
                            .hosted = hosted};
    while (om_table_next(reader.table))
        read_row(&reader);
    assign_deferred(&reader);
    g_free(reader.deferred.at);
    om_keys_clear(&reader.deferred_numbers);
    return om_table_close(reader.table) ? g_steal_pointer(&roster) : NULL;
}
