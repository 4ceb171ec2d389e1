/* From what a scheduler says of its nodes to their machine type, labels and rack. */
#ifndef OM_IMPORT_NODE_H
#define OM_IMPORT_NODE_H

#include "import/import.h"

typedef struct {
    const char *names; /* a host list */
    int line;          /* 0 where the file has none to give */
    double slots;
    double memory_gb;         /* NaN if not known */
    const char *accelerators; /* for the name of a type that goes by its size; may be empty */
    om_node_state state;
    GPtrArray *labels;          /* each a word, or key=value; sorted by the call */
    const char *machine_labels; /* that name the type unless the settings have others; or NULL */
} om_found_nodes;

/* Adds them to the import's inventory, or rejects them. */
void om_import_add_nodes(om_import *import, const om_found_nodes *found);

/* Whether a list joined by ',', which may be NULL, has this item. */
bool om_import_list_has(const char *list, const char *item);

#endif
