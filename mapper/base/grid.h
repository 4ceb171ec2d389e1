/* A table that is made in memory, such as from a message's rows, for the table reader to check. */
#ifndef OM_BASE_GRID_H
#define OM_BASE_GRID_H

#include "base/keys.h"

/* Starts zeroed. Name the columns, then add every cell of each row in turn. */
typedef struct {
    om_keys columns;
    OM_VECTOR(char) cells; /* each ends with a NUL */
} om_grid;

void om_grid_clear(om_grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_grid, om_grid_clear)

/* From a list that ends with NULL. */
void om_grid_name_columns(om_grid *grid, const char *const *names);

/* NULL gives an empty cell. */
void om_grid_add_text(om_grid *grid, const char *text);

/* It reads back exactly. */
void om_grid_add_number(om_grid *grid, double number);

/* Adds an item to the last cell, after `separator` unless that cell is empty. */
void om_grid_add_item(om_grid *grid, char separator, const char *item);

#endif
