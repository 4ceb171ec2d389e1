/* Splitting the lines of a delimited file into trimmed cells. */
#ifndef OM_BASE_CELLS_H
#define OM_BASE_CELLS_H

#include <csv.h>
#include <stdbool.h>

#include "base/vector.h"

typedef struct {
    OM_VECTOR(char *) texts; /* the cells of the last whole row; valid until the next line is fed */

    char delimiter;
    bool inside_quotes;
    size_t quoted_bytes;
    struct csv_parser parser;
    GStringChunk *unquoted;
} om_cells;

typedef enum {
    OM_ROW_WHOLE,
    OM_ROW_CONTINUES, /* a quoted cell runs on into the next line */
    OM_ROW_BAD_QUOTE,
} om_row_state;

void om_cells_init(om_cells *cells, char delimiter);
void om_cells_clear(om_cells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_cells, om_cells_clear)

/* Writes into `line`, which must end with a NUL and outlive the cells. */
om_row_state om_cells_feed(om_cells *cells, char *line, size_t length);

/* How many cells the row has, up to its last that is not empty. */
static inline int om_cells_filled(const om_cells *cells)
{
    int count = cells->texts.count;
    while (count > 0 && !*cells->texts.at[count - 1])
        count--;
    return count;
}

/* Cuts spaces, the non-breaking kind too, from both ends of text[0, length), in place. */
char *om_text_trim(char *text, size_t length);

/* True for text that a spreadsheet would run as a formula, after any leading apostrophes. Such
 * text is written with one more apostrophe, and read with one fewer. */
bool om_text_is_formula(const char *text);

static inline const char *om_text_unescape(const char *text)
{
    return text + (*text == '\'' && om_text_is_formula(text));
}

#endif
