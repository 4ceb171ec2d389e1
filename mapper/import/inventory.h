/* Imported nodes, and folding them into the rows of nodes.csv and machines.csv. */
#ifndef OM_IMPORT_INVENTORY_H
#define OM_IMPORT_INVENTORY_H

#include <oppmap/rows.h>

#include "cluster/cluster.h"

/* The ints are ids in the inventory's keys. */
typedef struct {
    int machine, labels, rack;
    om_node_state state;
} om_node_traits;

typedef struct {
    int slots;
    double memory_gb;
} om_node_size;

/* Starts zeroed. */
typedef struct {
    om_keys names, machines, texts;
    OM_VECTOR(om_node_traits) nodes;
    OM_VECTOR(om_node_size) sizes; /* of each machine type: the least of its nodes' */

    /* Filled by om_inventory_fold. */
    OM_VECTOR(om_node_row) node_rows;
    OM_VECTOR(om_machine_row) machine_rows;
} om_inventory;

void om_inventory_clear(om_inventory *inventory);

/* Call it once, after the last node was added. Like nodes share a row. */
void om_inventory_fold(om_inventory *inventory);

#endif
