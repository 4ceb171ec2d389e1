/* The one reader for every table that users write.
 *
 * The first failure sticks: after it, getters return their fallback and om_table_next returns
 * false. So a reader takes the cells it needs and checks once, when it closes the table. */
#ifndef OM_BASE_TABLE_H
#define OM_BASE_TABLE_H

#include "base/grid.h"
#include "base/header.h"

typedef struct om_table om_table;

/* What a numeric cell may hold. */
typedef struct {
    double least, most;
    double fallback; /* for a blank cell in a column that is not required */
} om_range;

/* Where a table is: in the file at `path`, unless there is a text or a grid, which `path` then only
 * names. */
typedef struct {
    const char *path;
    const char *text;
    size_t size;
    const om_grid *grid;
} om_source;

static inline om_source om_file(const char *path)
{
    return (om_source){.path = path};
}

/* Never NULL. The source, the schema's columns and `error` must outlive the table. */
om_table *om_table_open(om_source source, om_schema schema, om_error *error);

/* Frees the table. False if anything failed. */
bool om_table_close(om_table *table);

/* Steps to the next row that is not blank. */
bool om_table_next(om_table *table);
bool om_table_failed(const om_table *table);

/* Where a cell of the current row is; `column` may be -1 for the whole row. */
om_location om_table_at(const om_table *table, int column);
bool om_table_fail(om_table *table, int column, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fails because an earlier row has this name too. `noun` is what it names. */
bool om_table_fail_duplicate(om_table *table, int column, const char *noun, const char *name,
                             int first_line);

/* Fails the table where the caller has already filled in its error. */
void om_table_abandon(om_table *table);

/* The getters take an index into the schema. Texts are valid until the next row. */
bool om_table_has(const om_table *table, int column);
char *om_table_text(om_table *table, int column);
const char *om_table_name(om_table *table, int column);
double om_table_number(om_table *table, int column, om_range range);
int om_table_integer(om_table *table, int column, om_range range);

/* The index of the cell's word in a list that ends with NULL; 0 for an empty cell. */
int om_table_choice(om_table *table, int column, const char *const *words);

/* Yes or no, true or false, 1 or 0; an empty cell is no. */
bool om_table_flag(om_table *table, int column);

/* Cuts the next item from a cell whose items are joined by '&'. NULL after the last. */
char *om_table_item(om_table *table, int column, char **rest);

/* As om_table_name and om_table_number, for such an item. */
const char *om_table_item_name(om_table *table, int column, const char *item);
double om_table_item_number(om_table *table, int column, const char *item, om_range range);

#endif
