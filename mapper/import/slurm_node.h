/* What the Key=value pairs of a Slurm node mean. */
#ifndef OM_IMPORT_SLURM_NODE_H
#define OM_IMPORT_SLURM_NODE_H

#include "import/node.h"

typedef enum {
    OM_SLURM_NODE_NAME,
    OM_SLURM_DOWN_NODES,
    OM_SLURM_CPUS,
    OM_SLURM_PROCS,
    OM_SLURM_CPU_TOTAL,
    OM_SLURM_CPU_EFFECTIVE,
    OM_SLURM_BOARDS,
    OM_SLURM_SOCKETS,
    OM_SLURM_SOCKETS_PER_BOARD,
    OM_SLURM_CORES_PER_SOCKET,
    OM_SLURM_THREADS_PER_CORE,
    OM_SLURM_KEPT_CORES,
    OM_SLURM_KEPT_CPUS,
    OM_SLURM_MEMORY,
    OM_SLURM_KEPT_MEMORY,
    OM_SLURM_FEATURE,
    OM_SLURM_FEATURES,
    OM_SLURM_ACTIVE_FEATURES,
    OM_SLURM_RESOURCES,
    OM_SLURM_PARTITIONS,
    OM_SLURM_STATE,
    OM_SLURM_KEY_COUNT
} om_slurm_key;

/* Starts zeroed. */
typedef struct {
    char *values[OM_SLURM_KEY_COUNT]; /* NULL where it has no such key */
    int line;
} om_slurm_node;

void om_slurm_node_clear(om_slurm_node *node);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_slurm_node, om_slurm_node_clear)

/* Takes the pairs of a line. The first value of a key stands, since free text comes later. */
void om_slurm_node_parse(om_slurm_node *node, const char *text, bool is_configuration);

/* False if Slurm has no such state. */
bool om_slurm_read_state(const char *text, om_node_state *state);

void om_slurm_node_add(om_import *import, const om_slurm_node *node);

#endif
