/* Tables for people to read. */
#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "report/sheet.h"

enum {
    RECORD_COLUMNS = 3,
    LINE_WIDTH = 100,
    LEAST_TEXT_WIDTH = 16,
    GUTTER = 2
};

/* Cells row by row, each column as wide as its widest cell. */
typedef struct {
    GPtrArray *cells;
    int column_count;
    int *widths;
    bool *is_left;
} grid;

static int char_width(const char *text)
{
    gunichar c = g_utf8_get_char(text);
    return g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

static int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += char_width(text);
    return width;
}

static grid grid_new(int column_count)
{
    return (grid){g_ptr_array_new_with_free_func(g_free), column_count, g_new0(int, column_count),
                  g_new0(bool, column_count)};
}

/* Takes the text. */
static void grid_add(grid *table, char *text, bool is_left)
{
    int column = (int)table->cells->len % table->column_count;
    int width = text_width(text);
    table->widths[column] = MAX(table->widths[column], width);
    table->is_left[column] = is_left;
    g_ptr_array_add(table->cells, text);
}

/* Narrows the widest text columns until a line fits. */
static void grid_squeeze(grid *table)
{
    int excess = (table->column_count - 1) * GUTTER - LINE_WIDTH;
    for (int c = 0; c < table->column_count; c++) {
        table->widths[c] = MIN(table->widths[c], LINE_WIDTH);
        excess += table->widths[c];
    }
    for (; excess > 0; excess--) {
        int *widest = NULL;
        for (int c = 0; c < table->column_count; c++)
            if (table->is_left[c] && table->widths[c] > (widest ? *widest : LEAST_TEXT_WIDTH))
                widest = &table->widths[c];
        if (!widest)
            return;
        --*widest;
    }
}

static void append_fitted(GString *line, const char *text, int width, bool is_left)
{
    int room = width - text_width(text);
    if (room >= 0) {
        g_string_append_printf(line, "%*s%s%*s", is_left ? 0 : room, "", text, is_left ? room : 0,
                               "");
        return;
    }
    const char *end = text;
    for (room = width - 1; char_width(end) <= room; end = g_utf8_next_char(end))
        room -= char_width(end);
    g_string_append_printf(line, "%.*s…%*s", (int)(end - text), text, room, "");
}

/* Frees the grid. */
static void grid_print(grid *table, const om_output *output)
{
    if (!output->show_all)
        grid_squeeze(table);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < table->cells->len; i++) {
        int column = (int)i % table->column_count;
        append_fitted(line, table->cells->pdata[i], table->widths[column], table->is_left[column]);
        g_string_append_printf(line, "%*s", GUTTER, "");
        if (column + 1 == table->column_count || i + 1 == table->cells->len) {
            fprintf(output->stream, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
    g_ptr_array_unref(table->cells);
    g_free(table->widths);
    g_free(table->is_left);
}

static void print_record(const om_output *output, const om_section *section)
{
    grid table = grid_new(2 * RECORD_COLUMNS);
    const void *row = section->get_row(section, 0);
    for (const om_field *field = section->fields; field->formats; field++) {
        if (field->formats & OM_IN_TABLE) {
            g_autofree char *value = om_field_display(field, row);
            grid_add(&table, g_strdup(om_field_title(field)), true);
            grid_add(&table, g_strconcat(value, "  ", NULL), true);
        }
    }
    grid_print(&table, output);
}

static void print_rows(const om_output *output, const om_section *section)
{
    bool is_cut = !output->show_all && section->screen_rows > 0 &&
                  section->row_count > section->screen_rows + 1;
    int row_count = is_cut ? section->screen_rows : section->row_count;
    g_autoptr(GPtrArray) fields = om_section_shown_fields(section, OM_IN_TABLE, row_count);
    if (fields->len == 0)
        return;

    grid table = grid_new((int)fields->len);
    for (int r = -1; r < row_count; r++) {
        const void *row = r < 0 ? NULL : section->get_row(section, r);
        for (guint f = 0; f < fields->len; f++) {
            const om_field *field = fields->pdata[f];
            grid_add(&table, row ? om_field_display(field, row) : g_strdup(om_field_title(field)),
                     om_field_is_text(field) || field->kind == OM_BAR);
        }
    }
    grid_print(&table, output);
    if (is_cut && section->noun)
        fprintf(output->stream, "… and %d more %s; --all shows them\n",
                section->row_count - row_count, section->noun);
}

void om_sheet_print_table(const om_output *output, const om_section *sections, int count)
{
    const char *before = "";
    for (int i = 0; i < count; i++) {
        if (!(sections[i].formats & OM_IN_TABLE) ||
            (!sections[i].is_record && sections[i].row_count == 0))
            continue;
        fputs(before, output->stream);
        (sections[i].is_record ? print_record : print_rows)(output, &sections[i]);
        before = "\n";
    }
}
