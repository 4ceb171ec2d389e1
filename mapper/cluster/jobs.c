/* jobs.csv: a row for each job, which is some number of tasks of one app. */
#include <oppmap/limits.h>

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
    [SLOTS] = {"slots", OM_UNSUPPORTED},
    [MEMORY_GB] = {"memory_gb", OM_UNSUPPORTED},
    [REQUIRES] = {"requires", OM_UNSUPPORTED},
    [MAX_PER_NODE] = {"max_per_node", OM_UNSUPPORTED},
    [MAX_PER_RACK] = {"max_per_rack", OM_UNSUPPORTED},
    [AVOID] = {"avoid", OM_UNSUPPORTED},
    [EXCLUSIVE] = {"exclusive", OM_UNSUPPORTED},
    [ALL_OR_NONE] = {"all_or_none", OM_UNSUPPORTED},
    [PREFERS] = {"prefers", OM_UNSUPPORTED},
    [REMOTE_SPEED] = {"remote_speed", OM_UNSUPPORTED},
};

static int read_app(om_cluster *cluster, om_table *table)
{
    int app = om_names_add(&cluster->app_names, om_table_name(table, APP));
    if (app == cluster->app_first_at.count)
        om_vector_push(cluster->app_first_at, om_table_at(table, APP));
    return app;
}

static void read_job(om_cluster *cluster, om_table *table)
{
    const char *name = om_table_name(table, JOB);
    int id = om_names_add(&cluster->job_names, name);
    if (id < cluster->jobs.count)
        om_table_fail(table, JOB, "duplicate job '%s', first on line %d", name,
                      cluster->jobs.at[id].line);
    if (id >= OM_MAX_JOBS)
        om_table_fail(table, JOB, "more jobs than the limit of %d", OM_MAX_JOBS);

    om_job job = {.line = om_table_at(table, -1).line};
    job.app = read_app(cluster, table);
    job.tasks = om_table_integer(table, TASKS, (om_range){0, OM_MAX_TASKS, 0});
    job.weight = om_table_number(table, WEIGHT, (om_range){0, 1e12, 1});
    job.min_speed = om_table_number(table, MIN_SPEED, (om_range){0, 10, 0});
    job.priority = om_table_number(table, PRIORITY, (om_range){-1e15, 1e15, 0});
    cluster->task_count += job.tasks;
    if (cluster->task_count > OM_MAX_TASKS)
        om_table_fail(table, TASKS, "this makes %d tasks, more than the limit of %d",
                      cluster->task_count, OM_MAX_TASKS);
    om_vector_push(cluster->jobs, job);
}

bool om_cluster_read_jobs(om_cluster *cluster, const char *path, om_error *error)
{
    cluster->jobs_path = g_strdup(path);
    om_table *table = om_table_open(cluster->jobs_path, (om_schema){COLUMNS, COLUMN_COUNT}, error);
    while (om_table_next(table))
        read_job(cluster, table);
    return om_table_close(table);
}
