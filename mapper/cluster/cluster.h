/* Machine types, nodes and jobs, as the operator's tables give them. */
#ifndef OM_CLUSTER_CLUSTER_H
#define OM_CLUSTER_CLUSTER_H

#include <math.h>

#include "base/keys.h"
#include "base/table.h"
#include "cluster/rules.h"

/* Watts that are not known are NaN. */
typedef struct {
    int slots;
    int first_clock, clock_count; /* in om_cluster.listed_mhz; none if the table has no list */
    double idle_watts, sleep_watts, other_watts;
    double memory_gb; /* INFINITY if not given */
    int node_count;
    int line;
    bool is_implied; /* only stored profiles name it, and it can have no nodes */
} om_machine;

typedef enum {
    OM_UP,
    OM_DRAIN, /* keeps what it runs, and takes nothing new */
    OM_DOWN,  /* runs nothing, and draws nothing */
} om_node_state;

typedef struct {
    int machine;
    om_node_state state;
    int labels; /* in om_cluster.label_sets */
    int rack;   /* -1 if the node is a rack of its own */
} om_node_kind;

/* Consecutive nodes that differ only in name. */
typedef struct {
    int first_node, node_count;
    om_node_kind kind;
} om_node_range;

typedef struct {
    int app;
    int first_task, tasks; /* tasks are also counted over all jobs */
    int rules;
    int line;
    double priority;
    double weight;
    double min_speed;
} om_job;

/* Starts zeroed. An entry of a vector has the same id as its name. */
typedef struct {
    char *machines_path, *jobs_path;
    GPtrArray *warnings; /* not its own */
    /* Jobs then name nodes and jobs that it need not have, and keep rules that bind only if they
     * gain tasks. Those names join node_names, and job_names after the last job. */
    bool is_partial;

    om_keys machine_names;
    OM_VECTOR(om_machine) machines;
    om_ints listed_mhz;

    om_keys node_names;
    OM_VECTOR(om_node_range) node_ranges;
    om_keys rack_names, label_names;
    om_keys label_sets;

    om_keys job_names;
    OM_VECTOR(om_job) jobs;
    int task_count;
    OM_VECTOR(om_rules) rules;
    om_keys requirements; /* sets of 2 x a label's id, plus 1 if it must be absent */
    om_keys preferences;  /* sets of nodes */
    om_keys foes; /* pairs of jobs that must not share a node; in both orders unless partial */

    om_keys app_names;                   /* the apps that jobs run */
    OM_VECTOR(om_location) app_first_at; /* where each is first named */
} om_cluster;

extern const char *const om_node_state_names[];

static const om_range OM_WATTS_RANGE = {0, 1e9, NAN};
static const om_range OM_MHZ_RANGE = {10, 100000, 0};

/* Read in this order: each table refers to the one before. */
bool om_cluster_read_machines(om_cluster *cluster, om_source source, om_error *error);
bool om_cluster_read_nodes(om_cluster *cluster, om_source source, om_error *error);
bool om_cluster_read_jobs(om_cluster *cluster, om_source source, om_error *error);
void om_cluster_clear(om_cluster *cluster);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_cluster, om_cluster_clear)

/* Adds every machine type of `source` but the implied, in place of any with the same name. */
void om_cluster_copy_machines(om_cluster *cluster, const om_cluster *source);

/* Whether it has every machine type of `other`, just as that has them. */
bool om_cluster_has_machines(const om_cluster *cluster, const om_cluster *other);

/* Adds an implied type, unless there is one with this name. */
void om_cluster_imply_machine(om_cluster *cluster, const char *name);

/* Reports that a cell names a machine type that does not exist. */
bool om_cluster_fail_machine(const om_cluster *cluster, const char *name, om_location at,
                             om_error *error);

/* Adds the names in a cell's host list to `total`. False after failing the table. */
bool om_cluster_count_hosts(om_table *table, int column, double *total, int limit);

/* Warns of rules that the nodes cannot back, and refuses too many. */
bool om_cluster_check_rules(const om_cluster *cluster, om_error *error);

/* Whether a set of labels meets a requirement. */
bool om_cluster_suits(const om_cluster *cluster, int labels, int requirement);

/* The range that holds a node. */
const om_node_range *om_cluster_range_of(const om_cluster *cluster, int node);

static inline bool om_cluster_is_down(const om_cluster *cluster, int node)
{
    return om_cluster_range_of(cluster, node)->kind.state == OM_DOWN;
}

static inline const om_rules *om_cluster_rules(const om_cluster *cluster, int job)
{
    return &cluster->rules.at[cluster->jobs.at[job].rules];
}

static inline bool om_cluster_are_foes(const om_cluster *cluster, int job, int other)
{
    return om_keys_find(&cluster->foes, (int[]){job, other}, 2 * sizeof(int)) >= 0;
}

static inline double om_machine_empty_watts(const om_machine *machine, om_node_state state,
                                            bool power_down)
{
    if (state == OM_DOWN)
        return 0;
    return power_down ? machine->sleep_watts : machine->idle_watts;
}

#endif
