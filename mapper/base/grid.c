#include "base/grid.h"

#include <math.h>

#include "base/number.h"

void om_grid_clear(om_grid *grid)
{
    om_keys_clear(&grid->columns);
    g_free(grid->cells.at);
    *grid = (om_grid){0};
}

void om_grid_name_columns(om_grid *grid, const char *const *names)
{
    for (; *names; names++)
        om_names_add(&grid->columns, *names);
}

void om_grid_add_text(om_grid *grid, const char *text)
{
    int size = text ? (int)strlen(text) + 1 : 1;
    memcpy(om_vector_extend(grid->cells, size), text ? text : "", size);
}

void om_grid_add_number(om_grid *grid, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = {0};
    if (number >= 0 && number < 1e15 && number == floor(number))
        om_number_write_whole(digits, (int64_t)number, 1);
    /* Messages quote cells, and should say 0.1 where that is what was given. */
    else if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", number), NULL) !=
             number)
        g_ascii_dtostr(digits, sizeof digits, number);
    om_grid_add_text(grid, digits);
}

void om_grid_add_item(om_grid *grid, char separator, const char *item)
{
    if (grid->cells.count == 1 || grid->cells.at[grid->cells.count - 2] == '\0')
        grid->cells.count--;
    else
        grid->cells.at[grid->cells.count - 1] = separator;
    om_grid_add_text(grid, item);
}
