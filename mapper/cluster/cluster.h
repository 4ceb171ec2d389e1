/* Machine types, nodes and jobs, as the operator's tables give them. */
#ifndef OM_CLUSTER_CLUSTER_H
#define OM_CLUSTER_CLUSTER_H

#include <math.h>

#include "base/keys.h"
#include "base/table.h"

/* Watts that are not known are NaN. */
typedef struct {
    int slots;
    int first_clock, clock_count; /* in om_cluster.listed_mhz; none if the table has no list */
    double idle_watts, sleep_watts, other_watts;
    int node_count;
    int line;
} om_machine;

/* Consecutive nodes that differ only in name. */
typedef struct {
    int first_node, node_count;
    int machine;
} om_node_range;

typedef struct {
    int app;
    int tasks;
    int line;
    double priority;
    double weight;
    double min_speed;
} om_job;

/* Starts zeroed. An entry of a vector has the same id as its name. */
typedef struct {
    char *machines_path, *jobs_path;

    om_keys machine_names;
    OM_VECTOR(om_machine) machines;
    om_ints listed_mhz;

    om_keys node_names;
    OM_VECTOR(om_node_range) node_ranges;

    om_keys job_names;
    OM_VECTOR(om_job) jobs;
    int task_count;

    om_keys app_names;                   /* the apps that jobs run */
    OM_VECTOR(om_location) app_first_at; /* where each is first named */
} om_cluster;

static const om_range OM_WATTS_RANGE = {0, 1e9, NAN};
static const om_range OM_MHZ_RANGE = {10, 100000, 0};

/* Read machine types first: nodes refer to them. */
bool om_cluster_read_machines(om_cluster *cluster, const char *path, om_error *error);
bool om_cluster_read_nodes(om_cluster *cluster, const char *path, om_error *error);
bool om_cluster_read_jobs(om_cluster *cluster, const char *path, om_error *error);
void om_cluster_clear(om_cluster *cluster);

/* Reports that a cell names a machine type that does not exist. */
bool om_cluster_fail_machine(const om_cluster *cluster, const char *name, om_location at,
                             om_error *error);

static inline double om_machine_empty_watts(const om_machine *machine, bool power_down)
{
    return power_down ? machine->sleep_watts : machine->idle_watts;
}

#endif
