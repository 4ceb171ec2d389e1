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
    int names;           /* those of them that are neither numbers nor unknown */
    int corner;          /* the first cell that is filled, if it is 'app'; or -1 */
} row_shape;

static row_shape shape_of(const char *line, char delimiter)
{
    g_autofree char *copy = g_strdup(line);
    g_auto(om_cells) cells;
    om_cells_init(&cells, delimiter);
    om_cells_feed(&cells, copy, strlen(copy));
    int first = 0;
    while (first < cells.texts.count && !*cells.texts.at[first])
        first++;
    bool has_corner =
        first + 1 < cells.texts.count && g_ascii_strcasecmp(cells.texts.at[first], "app") == 0;
    row_shape shape = {.corner = has_corner ? first : -1};
    for (int i = 1; i < cells.texts.count; i++) {
        bool is_number = om_number_parse(cells.texts.at[i], &(om_number){0});
        shape.filled += *cells.texts.at[i] != '\0';
        shape.numbers += is_number;
        shape.names += !is_number && !is_one_of(cells.texts.at[i], UNKNOWN);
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

/* Whether its numbers are taken. */
static bool is_measured(const char *title)
{
    return *title && !is_one_of(title, TOTALS);
}

static bool is_repeated(om_keys *seen, const char *title)
{
    int count = om_keys_count(seen);
    return is_measured(title) &&
           om_names_add(seen, is_one_of(title, ALONE) ? ALONE[0] : title) < count;
}

static void take_titles(matrix_reader *reader, int line)
{
    om_import *import = reader->import;
    reader->titles = g_ptr_array_new_with_free_func(g_free);
    om_keys seen = {0};
    int count = om_cells_filled(&reader->cells);
    for (int i = 0; i < count; i++) {
        const char *title = om_text_unescape(reader->cells.texts.at[i]);
        const char *fault = om_name_fault(title);
        if (!fault && i > reader->first_column && is_repeated(&seen, title))
            fault = "repeats an earlier column's; give each its own, and put repeated runs in rows";
        if (!fault && import->settings.machine && strchr(title, '&'))
            fault = "holds '&'; give each column one co-runner";
        if (fault && i > reader->first_column)
            om_import_fail(import, line, "column %d: the name %s", i + 1, fault);
        g_ptr_array_add(reader->titles, g_strdup(title));
    }
    om_keys_clear(&seen);
}

/* For a last line with numbers, the header is the nearest above it whose corner is 'app', or else
 * the widest, given that it has names and is wide enough. Lines above the header are a title. -1 if
 * there is none. */
static int find_header(const GPtrArray *top, char delimiter, row_shape row)
{
    row_shape widest = {0};
    int header = -1;
    int cornered = -1;
    for (int i = 0; i < (int)top->len - 1; i++) {
        row_shape shape = shape_of(top->pdata[i], delimiter);
        if (shape.corner >= 0)
            cornered = i;
        if (shape.filled > widest.filled) {
            widest = shape;
            header = i;
        }
    }
    if (cornered >= 0)
        return cornered;
    return widest.numbers < widest.filled && widest.filled >= row.numbers ? header : -1;
}

/* A line that groups the columns looks like a header, and the true one below it like a row. */
static void check_rivals(const matrix_reader *reader, int header, char delimiter)
{
    row_shape chosen = shape_of(reader->top->pdata[header], delimiter);
    for (int i = header + 1; chosen.corner < 0 && i < (int)reader->top->len; i++) {
        row_shape shape = shape_of(reader->top->pdata[i], delimiter);
        if (shape.corner >= 0 || (shape.numbers == 0 && shape.names >= chosen.filled))
            om_import_fail(reader->import, i + 1,
                           "either this or line %d could be the header; remove any line above the "
                           "header, and give its first column the title 'app'",
                           header + 1);
    }
}

/* A table need not start in the sheet's first column. */
static int find_first_column(const GPtrArray *top, int header, char delimiter)
{
    int corner = shape_of(top->pdata[header], delimiter).corner;
    return corner >= 0 ? corner : (int)strspn(top->pdata[top->len - 1], (char[]){delimiter, '\0'});
}

static void start_table(matrix_reader *reader, int header, char delimiter)
{
    GPtrArray *top = reader->top;
    om_cells_clear(&reader->cells);
    om_cells_init(&reader->cells, delimiter);
    check_rivals(reader, header, delimiter);
    reader->first_column = find_first_column(top, header, delimiter);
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

static bool is_profile_column(const char *title)
{
    for (int field = 0; field < OM_FIELD_COUNT; field++)
        if (g_ascii_strcasecmp(title, om_observation_field_name(field)) == 0)
            return true;
    return false;
}

/* Co-runners, machine types and the columns of profiles would each pass for the others. */
static void check_titles(const matrix_reader *reader)
{
    om_import *import = reader->import;
    const char *corunner = NULL;
    bool has_alone = false;
    for (guint i = reader->first_column + 1; i < reader->titles->len; i++) {
        const char *title = reader->titles->pdata[i];
        bool is_app = is_measured(title) && om_names_find(&reader->apps, title) >= 0;
        has_alone |= is_one_of(title, ALONE);
        if (!corunner && (is_app || is_one_of(title, ALONE)))
            corunner = title;
        if (!is_app && is_profile_column(title))
            om_import_fail(import, 0,
                           "'%.60s' is a column of profiles, not a machine type or co-runner; "
                           "remove it, or use 'import profiles'",
                           title);
    }
    if (!import->settings.machine && corunner)
        om_import_fail(
            import, 0,
            "the column '%.60s' looks like a co-runner; give the machine type with --machine",
            corunner);
    else if (import->settings.machine && !corunner)
        om_import_fail(import, 0,
                       "no column is an app or 'alone', so they look like machine types; leave out "
                       "--machine, or add a column 'alone'");
    else if (import->settings.machine && !has_alone)
        om_import_note(import, 0,
                       "no column is 'alone'; the numbers are taken as measured, not as shares of "
                       "a solo rate, and the apps need solo rows from elsewhere");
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
    else
        check_titles(&reader);
    import->failed =
        import->failed || !om_marks_settle(&reader.marks, reader.cells.delimiter, import->error);
    om_cells_clear(&reader.cells);
    om_keys_clear(&reader.apps);
    g_clear_pointer(&reader.titles, g_ptr_array_unref);
}
