/* Splitting sacct's output into the fields that we use: parsable, in fixed columns, or as CSV. */
#ifndef OM_IMPORT_SACCT_ROWS_H
#define OM_IMPORT_SACCT_ROWS_H

#include "import/import.h"

#define OM_SACCT_COMMAND                                                                           \
    "sacct -P -o JobID,Partition,State,Start,End,ElapsedRaw,NNodes,AllocCPUS,NodeList,"            \
    "ReqCPUFreq,ConsumedEnergyRaw,JobName"

typedef enum {
    OM_SACCT_ID,
    OM_SACCT_NAME,
    OM_SACCT_PARTITION,
    OM_SACCT_STATE,
    OM_SACCT_START,
    OM_SACCT_END,
    OM_SACCT_ELAPSED,
    OM_SACCT_NODE_COUNT,
    OM_SACCT_CPU_COUNT,
    OM_SACCT_NODES,
    OM_SACCT_CLOCK,
    OM_SACCT_JOULES,
    OM_SACCT_FIELD_COUNT
} om_sacct_field;

typedef struct {
    const char *fields[OM_SACCT_FIELD_COUNT]; /* NULL where there is no such column */
    bool has_fixed_widths;                    /* a field that ends with '+' was then cut short */
    int line;
} om_sacct_row;

/* Reads the import's file. A row lasts for its visit. */
void om_sacct_each_row(om_import *import, void (*visit)(void *context, const om_sacct_row *row),
                       void *context);

#endif
