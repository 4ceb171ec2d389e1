/* Recognising a table's header, and matching its titles to the columns that a reader knows. */
#ifndef OM_BASE_HEADER_H
#define OM_BASE_HEADER_H

#include "base/cells.h"
#include "base/error.h"

typedef enum {
    OM_OPTIONAL,
    OM_REQUIRED,
    OM_BLANKABLE, /* the column is required, but its cells may be empty */
    OM_ONE_OF,    /* the table needs at least one of the columns so marked */
} om_column_need;

typedef struct {
    const char *name;
    om_column_need need;
} om_column;

typedef struct {
    const om_column *columns;
    int count;
} om_schema;

/* How many known columns a line names, with the delimiter that gives the most. */
int om_header_score(om_schema schema, const char *line, char *delimiter);

/* Sets positions[c] to the cell that holds column c, or to -1. */
bool om_header_match(om_schema schema, const om_cells *titles, om_location at, int *positions,
                     om_error *error);

/* The columns that a table must have, as text for a message. The caller frees it. */
char *om_header_needs(om_schema schema);

#endif
