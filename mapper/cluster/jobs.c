/* jobs.csv: a row for each job, which is some number of tasks of one app. */
#include <oppmap/limits.h>

#include "base/hostlist.h"
#include "base/spelling.h"
#include "cluster/cluster.h"

enum {
    JOB,
    APP,
    TASKS,
    WEIGHT,
    MIN_SPEED,
    PRIORITY,
    SLOTS,
    MEMORY_GB,
    REQUIRES,
    MAX_PER_NODE,
    MAX_PER_RACK,
    AVOID,
    EXCLUSIVE,
    ALL_OR_NONE,
    PREFERS,
    REMOTE_SPEED,
    COLUMN_COUNT
};

static const om_column COLUMNS[] = {
    [JOB] = {"job", OM_REQUIRED},
    [APP] = {"app", OM_REQUIRED},
    [TASKS] = {"tasks", OM_REQUIRED},
    [WEIGHT] = {"weight", OM_OPTIONAL},
    [MIN_SPEED] = {"min_speed", OM_OPTIONAL},
    [PRIORITY] = {"priority", OM_OPTIONAL},
    [SLOTS] = {"slots", OM_OPTIONAL},
    [MEMORY_GB] = {"memory_gb", OM_OPTIONAL},
    [REQUIRES] = {"requires", OM_OPTIONAL},
    [MAX_PER_NODE] = {"max_per_node", OM_OPTIONAL},
    [MAX_PER_RACK] = {"max_per_rack", OM_OPTIONAL},
    [AVOID] = {"avoid", OM_OPTIONAL},
    [EXCLUSIVE] = {"exclusive", OM_OPTIONAL},
    [ALL_OR_NONE] = {"all_or_none", OM_OPTIONAL},
    [PREFERS] = {"prefers", OM_OPTIONAL},
    [REMOTE_SPEED] = {"remote_speed", OM_OPTIONAL},
};

static const om_range LIMIT_RANGE = {1, G_MAXINT, G_MAXINT};
static const double DEFAULT_REMOTE_SPEED = 0.8;

/* A job may avoid one that a later row names, so these wait for the end of the table. */
typedef struct {
    int job;
    int name; /* in job_reader.avoided_names */
    om_location at;
} avoidance;

typedef struct {
    om_cluster *cluster;
    om_table *table;
    om_keys rule_keys;
    om_keys avoided_names;
    OM_VECTOR(avoidance) avoidances;
    om_ints items; /* of the list being read */
    double preferred_nodes;
    bool warned_of_host;
} job_reader;

static int add_rules(job_reader *reader, om_rules rules)
{
    int id = om_keys_add(&reader->rule_keys, &rules, sizeof rules);
    if (id == reader->cluster->rules.count)
        om_vector_push(reader->cluster->rules, rules);
    return id;
}

static int read_requirement(job_reader *reader)
{
    om_cluster *cluster = reader->cluster;
    char *rest = om_table_text(reader->table, REQUIRES);
    for (char *item; (item = om_table_item(reader->table, REQUIRES, &rest));) {
        bool is_negated = *item == '!';
        const char *name =
            om_table_item_name(reader->table, REQUIRES, g_strchug(item + is_negated));
        if (!*name || strpbrk(name, "!,|"))
            om_table_fail(reader->table, REQUIRES, "write labels joined by '&', as in ssd&!old");
        int count = om_keys_count(&cluster->label_names);
        int label = om_names_add_folded(&cluster->label_names, name);
        if (label == count && !cluster->is_partial)
            om_warn_at(cluster->warnings, om_table_at(reader->table, REQUIRES),
                       "no node has the label '%s'", name);
        om_vector_push(reader->items, 2 * label + is_negated);
    }
    return reader->items.count > 0 ? om_keys_add_set(&cluster->requirements, &reader->items) : -1;
}

static bool add_preferred(const char *name, void *context)
{
    job_reader *reader = context;
    om_keys *names = &reader->cluster->node_names;
    int node = reader->cluster->is_partial ? om_names_add(names, name) : om_names_find(names, name);
    if (node >= 0) {
        om_vector_push(reader->items, node);
    } else if (!reader->warned_of_host) {
        reader->warned_of_host = true;
        om_warn_at(reader->cluster->warnings, om_table_at(reader->table, PREFERS),
                   "there is no node '%s'; such names are passed over", name);
    }
    return true;
}

static int read_preference(job_reader *reader)
{
    char *list = g_strdelimit(om_table_text(reader->table, PREFERS), "&", ',');
    int limit = reader->cluster->is_partial ? OM_MAX_REPORTED_NAMES : OM_MAX_PREFERRED_NODES;
    if (!*list || !om_cluster_count_hosts(reader->table, PREFERS, &reader->preferred_nodes, limit))
        return -1;
    om_hostlist_expand(list, add_preferred, reader);
    return om_keys_add_set(&reader->cluster->preferences, &reader->items);
}

/* Returns whether the job avoids itself, which means one task to a node. */
static bool read_avoidances(job_reader *reader, const char *own_name)
{
    bool avoids_itself = false;
    char *rest = om_table_text(reader->table, AVOID);
    for (char *item; (item = om_table_item(reader->table, AVOID, &rest));) {
        const char *name = om_table_item_name(reader->table, AVOID, item);
        if (strcmp(name, own_name) == 0)
            avoids_itself = true;
        else
            om_vector_push(reader->avoidances,
                           (avoidance){reader->cluster->jobs.count,
                                       om_names_add(&reader->avoided_names, name),
                                       om_table_at(reader->table, AVOID)});
    }
    return avoids_itself;
}

/* Rules that cannot bind are dropped, so that more jobs come out alike. */
static void simplify(om_rules *rules, int job, int tasks)
{
    if (rules->prefers < 0 || rules->remote_speed == 1) {
        rules->prefers = -1;
        rules->remote_speed = 1;
    }
    rules->max_per_node = rules->max_per_node < tasks ? rules->max_per_node : G_MAXINT;
    rules->max_per_rack = rules->max_per_rack < tasks ? rules->max_per_rack : G_MAXINT;
    rules->all_or_none &= tasks > 1;
    if (rules->max_per_node < tasks || rules->max_per_rack < tasks || rules->all_or_none ||
        (rules->exclusive && tasks > 1))
        rules->owner = job;
    else if (rules->exclusive)
        rules->max_per_node = 1; /* like jobs may then merge, and still not share */
}

static int read_rules(job_reader *reader, const char *name, int tasks)
{
    om_table *table = reader->table;
    bool has_any = false;
    for (int column = SLOTS; column < COLUMN_COUNT; column++)
        has_any |= om_table_has(table, column);
    if (!has_any)
        return OM_PLAIN;

    om_rules rules = OM_PLAIN_RULES;
    rules.slots = om_table_integer(table, SLOTS, (om_range){1, OM_MAX_SLOTS, 1});
    rules.memory_gb = om_table_number(table, MEMORY_GB, (om_range){0, 1e9, 0});
    rules.requirement = read_requirement(reader);
    rules.max_per_node = om_table_integer(table, MAX_PER_NODE, LIMIT_RANGE);
    rules.max_per_rack = om_table_integer(table, MAX_PER_RACK, LIMIT_RANGE);
    if (read_avoidances(reader, name))
        rules.max_per_node = 1;
    rules.exclusive = om_table_flag(table, EXCLUSIVE);
    rules.all_or_none = om_table_flag(table, ALL_OR_NONE);
    rules.prefers = read_preference(reader);
    rules.remote_speed =
        om_table_number(table, REMOTE_SPEED, (om_range){0, 1, DEFAULT_REMOTE_SPEED});
    simplify(&rules, reader->cluster->jobs.count, reader->cluster->is_partial ? G_MAXINT : tasks);
    return add_rules(reader, rules);
}

static int read_app(om_cluster *cluster, om_table *table)
{
    int app = om_names_add(&cluster->app_names, om_table_name(table, APP));
    if (app == cluster->app_first_at.count)
        om_vector_push(cluster->app_first_at, om_table_at(table, APP));
    return app;
}

static void read_job(job_reader *reader)
{
    om_cluster *cluster = reader->cluster;
    om_table *table = reader->table;
    const char *name = om_table_name(table, JOB);
    int id = om_names_add(&cluster->job_names, name);
    if (id < cluster->jobs.count)
        om_table_fail_duplicate(table, JOB, "job", name, cluster->jobs.at[id].line);
    if (id >= OM_MAX_JOBS)
        om_table_fail(table, JOB, "more jobs than the limit of %d", OM_MAX_JOBS);

    om_job job = {.line = om_table_at(table, -1).line, .first_task = cluster->task_count};
    job.app = read_app(cluster, table);
    job.tasks = om_table_integer(table, TASKS, (om_range){0, OM_MAX_TASKS, 0});
    job.weight = om_table_number(table, WEIGHT, (om_range){0, 1e12, 1});
    job.min_speed = om_table_number(table, MIN_SPEED, (om_range){0, 10, 0});
    job.priority = om_table_number(table, PRIORITY, (om_range){-1e15, 1e15, 0});
    job.rules = read_rules(reader, name, job.tasks);
    cluster->task_count += job.tasks;
    if (cluster->task_count > OM_MAX_TASKS)
        om_table_fail(table, TASKS, "this makes %d tasks, more than the limit of %d",
                      cluster->task_count, OM_MAX_TASKS);
    om_vector_push(cluster->jobs, job);
}

static void add_foe(job_reader *reader, int job, int foe)
{
    om_cluster *cluster = reader->cluster;
    om_rules rules = *om_cluster_rules(cluster, job);
    rules.owner = job;
    cluster->jobs.at[job].rules = add_rules(reader, rules);
    om_keys_add(&cluster->foes, (int[]){job, foe}, 2 * sizeof(int));
}

static bool resolve_avoidances(job_reader *reader, om_error *error)
{
    om_keys *names = &reader->cluster->job_names;
    for (int i = 0; i < reader->avoidances.count; i++) {
        avoidance entry = reader->avoidances.at[i];
        const char *name = om_names_get(&reader->avoided_names, entry.name);
        if (reader->cluster->is_partial) {
            add_foe(reader, entry.job, om_names_add(names, name));
            continue;
        }
        int foe = om_names_find(names, name);
        if (foe < 0) {
            g_autofree bool *is_other = g_new0(bool, om_keys_count(names));
            for (int job = 0; job < om_keys_count(names); job++)
                is_other[job] = job != entry.job;
            g_autofree char *hint = om_spelling_hint(names, is_other, name);
            return om_fail_at(error, entry.at,
                              "there is no job '%s', so remove it if it has ended%s", name, hint);
        }
        add_foe(reader, entry.job, foe);
        add_foe(reader, foe, entry.job);
    }
    return true;
}

bool om_cluster_read_jobs(om_cluster *cluster, om_source source, om_error *error)
{
    source.path = cluster->jobs_path = g_strdup(source.path);
    job_reader reader = {.cluster = cluster,
                         .table = om_table_open(source, (om_schema){COLUMNS, COLUMN_COUNT}, error)};
    add_rules(&reader, OM_PLAIN_RULES);
    while (om_table_next(reader.table))
        read_job(&reader);
    bool succeeded = om_table_close(reader.table) && resolve_avoidances(&reader, error) &&
                     (cluster->is_partial || om_cluster_check_rules(cluster, error));
    om_keys_clear(&reader.rule_keys);
    om_keys_clear(&reader.avoided_names);
    g_free(reader.avoidances.at);
    g_free(reader.items.at);
    return succeeded;
}
