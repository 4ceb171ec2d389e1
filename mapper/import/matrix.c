/* A spreadsheet with a row for each app, and a column for each machine type or, given --machine,
 * for each co-runner. */
#include <math.h>

#include "base/marks.h"
#include "base/name.h"
#include "import/import.h"

enum {
    MOST_TITLE_LINES = 200,
    MOST_TITLE_LINES_WITH_NUMBERS = 10
};

static const char *const ALONE[] = {"alone", "solo", "none", "(none)", "isolated", NULL};
static const char *const UNKNOWN[] = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", NULL};
static const char *const TOTALS[] = {"total", "sum", "average", "avg", "mean", "geomean", NULL};

typedef struct {
    om_import *import;
    GPtrArray *top;    /* the lines up to the first row of numbers */
    int first_column;  /* which holds the apps */
    GPtrArray *titles; /* NULL until the header is found */
    om_cells cells;
    int numbered_lines; /* among those at the top */
    int row_line;
    om_marks marks;
    om_keys apps;
} matrix_reader;

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (g_ascii_strcasecmp(text, *words) == 0)
            return true;
    return false;
}

typedef struct {
    int filled, numbers; /* of the cells after the first */
} row_shape;

static row_shape shape_of(const char *line, char delimiter)
{
    g_autofree char *copy = g_strdup(line);
    g_auto(om_cells) cells;
    om_cells_init(&cells, delimiter);
    om_cells_feed(&cells, copy, strlen(copy));
    row_shape shape = {0};
    for (int i = 1; i < cells.texts.count; i++) {
        om_number number;
        shape.filled += *cells.texts.at[i] != '\0';
        shape.numbers += om_number_parse(cells.texts.at[i], &number);
    }
    return shape;
}

static void take_cell(matrix_reader *reader, const char *app, int column, const char *text)
{
    om_import *import = reader->import;
    const char *title = column < (int)reader->titles->len ? reader->titles->pdata[column] : "";
    om_number number;
    const char *fault = NULL;
    if (!*title)
        fault = "is under no title";
    else if (is_one_of(title, TOTALS) || is_one_of(app, TOTALS))
        fault = "is a total or a mean";
    else if (!om_number_parse(text, &number) || number.value < 0)
        fault = "is not a number of 0 or more; 0 means that it cannot run";
    if (fault) {
        om_import_reject(import, reader->row_line, "column %d (%.60s): '%.40s' %s", column + 1,
                         title, text, fault);
        return;
    }
    om_marks_note(&reader->marks, number, text,
                  (om_location){import->path, reader->row_line, column + 1, title});
    om_observation row = om_import_new_row(reader->row_line);
    row.app = app;
    row.unit = OM_FIELD_IPS + (import->settings.unit - OM_IMPORT_IPS);
    row.value = number.value;
    if (import->settings.machine) {
        row.corunners = &title;
        row.corunner_count = !is_one_of(title, ALONE);
    } else {
        row.machine = title;
    }
    om_import_emit(import, row);
}

static bool repeats_header(const matrix_reader *reader)
{
    for (int i = reader->first_column + 1; i < (int)reader->titles->len; i++)
        if (i >= reader->cells.texts.count ||
            strcmp(om_text_unescape(reader->cells.texts.at[i]), reader->titles->pdata[i]) != 0)
            return false;
    return true;
}

static void take_row(matrix_reader *reader)
{
    char **texts = reader->cells.texts.at;
    int count = om_cells_filled(&reader->cells);
    if (count <= reader->first_column || repeats_header(reader))
        return;
    if (count > (int)reader->titles->len) {
        om_import_reject(reader->import, reader->row_line,
                         "the row has %d cells but the header has %u", count, reader->titles->len);
        return;
    }
    const char *app = om_text_unescape(texts[reader->first_column]);
    const char *corner = reader->titles->pdata[reader->first_column];
    if (om_number_parse(app, &(om_number){0}) && *corner && g_ascii_strcasecmp(corner, "app") != 0)
        om_import_fail(reader->import, reader->row_line,
                       "the first column must name the apps, but holds '%.40s'; if numbers are "
                       "their names, give it the title 'app'",
                       app);
    if (count == reader->first_column + 1)
        om_import_reject(reader->import, reader->row_line, "'%.60s' has no numbers", app);
    om_names_add(&reader->apps, app);
    for (int i = reader->first_column + 1; i < count; i++)
        if (!is_one_of(texts[i], UNKNOWN))
            take_cell(reader, app, i, texts[i]);
}

static void feed(matrix_reader *reader, char *text, int line)
{
    if (!reader->cells.inside_quotes)
        reader->row_line = line;
    om_row_state state = om_cells_feed(&reader->cells, text, strlen(text));
    if (state == OM_ROW_BAD_QUOTE)
        om_import_fail(reader->import, reader->row_line, "a quote is stray or never closed");
    else if (state == OM_ROW_WHOLE && reader->titles)
        take_row(reader);
}

static void take_titles(matrix_reader *reader, int line)
{
    om_import *import = reader->import;
    reader->titles = g_ptr_array_new_with_free_func(g_free);
    int count = om_cells_filled(&reader->cells);
    for (int i = 0; i < count; i++) {
        const char *title = om_text_unescape(reader->cells.texts.at[i]);
        const char *fault = om_name_fault(title);
        if (!fault && import->settings.machine && strchr(title, '&'))
            fault = "holds '&'; give each column one co-runner";
        if (fault && i > reader->first_column)
            om_import_fail(import, line, "column %d: the name %s", i + 1, fault);
        g_ptr_array_add(reader->titles, g_strdup(title));
    }
}

/* For a last line with numbers, the header is the widest above it, given that it has names and is
 * wide enough. Lines above the header are a title. -1 if there is none. */
static int find_header(const GPtrArray *top, char delimiter, row_shape row)
{
    row_shape widest = {0};
    int header = -1;
    for (int i = 0; i < (int)top->len - 1; i++) {
        row_shape shape = shape_of(top->pdata[i], delimiter);
        if (shape.filled > widest.filled) {
            widest = shape;
            header = i;
        }
    }
    return widest.numbers < widest.filled && widest.filled >= row.numbers ? header : -1;
}

static void start_table(matrix_reader *reader, int header, char delimiter)
{
    GPtrArray *top = reader->top;
    om_cells_clear(&reader->cells);
    om_cells_init(&reader->cells, delimiter);
    /* A table need not start in the sheet's first column. */
    for (const char *c = top->pdata[top->len - 1]; *c == delimiter; c++)
        reader->first_column++;
    feed(reader, top->pdata[header], header + 1);
    take_titles(reader, header + 1);
    for (int i = header + 1; i < (int)top->len; i++)
        feed(reader, top->pdata[i], i + 1);
}

static void fail_header(om_import *import)
{
    om_import_fail(import, 0,
                   "found no header; a matrix has a row of names, and under it a row for each app: "
                   "its name, then a number for each of those names");
}

static void take_line(void *context, char *text, int line)
{
    matrix_reader *reader = context;
    if (reader->titles) {
        feed(reader, text, line);
        return;
    }
    g_ptr_array_add(reader->top, g_strdup(text));
    for (const char *tried = "\t;|,"; *tried && !reader->titles; tried++) {
        row_shape row = shape_of(text, *tried);
        int header = row.numbers > 0 ? find_header(reader->top, *tried, row) : -1;
        reader->numbered_lines += row.numbers > 0;
        if (header >= 0)
            start_table(reader, header, *tried);
    }
    if (!reader->titles &&
        (line > MOST_TITLE_LINES || reader->numbered_lines > MOST_TITLE_LINES_WITH_NUMBERS))
        fail_header(reader->import);
}

/* Without --machine, co-runners would pass for machine types. */
static void check_machines(const matrix_reader *reader)
{
    for (guint i = reader->first_column + 1; i < reader->titles->len; i++) {
        const char *title = reader->titles->pdata[i];
        if (*title && !is_one_of(title, TOTALS) &&
            (is_one_of(title, ALONE) || om_names_find(&reader->apps, title) >= 0))
            om_import_fail(reader->import, 0,
                           "the column '%.60s' looks like a co-runner; give the machine type with "
                           "--machine",
                           title);
    }
}

void om_import_matrix(om_import *import)
{
    g_autoptr(GPtrArray) top = g_ptr_array_new_with_free_func(g_free);
    matrix_reader reader = {import, .top = top};
    om_cells_init(&reader.cells, ',');
    om_import_each_line(import, take_line, &reader);
    if (reader.cells.inside_quotes)
        om_import_fail(import, reader.row_line, "a quote is never closed");
    if (!reader.titles)
        fail_header(import);
    else if (!import->settings.machine)
        check_machines(&reader);
    import->failed =
        import->failed || !om_marks_settle(&reader.marks, reader.cells.delimiter, import->error);
    om_cells_clear(&reader.cells);
    om_keys_clear(&reader.apps);
    g_clear_pointer(&reader.titles, g_ptr_array_unref);
}
