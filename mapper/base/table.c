#include "base/table.h"

#include <math.h>
#include <string.h>

#include "base/lines.h"
#include "base/marks.h"
#include "base/name.h"

enum {
    MAX_TITLE_LINES = 200
};

struct om_table {
    om_schema schema;
    om_lines lines;
    const om_grid *grid; /* read in place of the lines, unless it is NULL */
    int grid_offset;
    OM_VECTOR(char) grid_row; /* a copy, since readers write to cells */
    om_cells cells;
    GStrv titles;
    int title_count;
    int *positions;
    int row_line;
    bool failed;
    om_marks marks;
    char blank[1];
};

bool om_table_failed(const om_table *table)
{
    return table->failed || table->lines.failed;
}

om_location om_table_at(const om_table *table, int column)
{
    om_location at = {.path = table->lines.path, .line = table->row_line};
    if (column >= 0) {
        at.column = table->schema.columns[column].name;
        at.column_number = table->positions[column] + 1;
    }
    return at;
}

bool om_table_fail(om_table *table, int column, const char *format, ...)
{
    if (om_table_failed(table))
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table->failed = true;
    return om_fail_at(table->lines.error, om_table_at(table, column), "%s", cause);
}

bool om_table_fail_duplicate(om_table *table, int column, const char *noun, const char *name,
                             int first_line)
{
    return om_table_fail(table, column, "duplicate %s '%s', first on %s", noun, name,
                         om_name_row(table->lines.path, first_line).text);
}

void om_table_abandon(om_table *table)
{
    table->failed = true;
}

/* Splits the row that starts on the current line. */
static bool split_row(om_table *table)
{
    table->row_line = table->lines.number;
    om_row_state state = om_cells_feed(&table->cells, table->lines.text, table->lines.length);
    while (state == OM_ROW_CONTINUES && om_lines_next(&table->lines))
        state = om_cells_feed(&table->cells, table->lines.text, table->lines.length);
    return state == OM_ROW_WHOLE ||
           om_table_fail(table, -1,
                         "a quote in cell %d is stray or never closed; put the cell in quotes and "
                         "write a quote inside it twice",
                         table->cells.texts.count + 1);
}

static bool match_header(om_table *table, char delimiter)
{
    om_cells_clear(&table->cells);
    om_cells_init(&table->cells, delimiter);
    if (!split_row(table))
        return false;
    table->failed = !om_header_match(table->schema, &table->cells, om_table_at(table, -1),
                                     table->positions, table->lines.error);
    table->title_count = om_cells_filled(&table->cells);
    g_strfreev(table->titles);
    table->titles = g_new0(char *, table->title_count + 1);
    for (int i = 0; i < table->title_count; i++)
        table->titles[i] = g_strdup(table->cells.texts.at[i]);
    return !table->failed;
}

/* The header is the first line that names every column we need. Lines above it are a title. If
 * there is no such line, the fault reported is that of the line that came closest. */
static void find_header(om_table *table)
{
    om_error closest = {0};
    int best_score = 0;
    while (table->lines.number < MAX_TITLE_LINES && om_lines_next(&table->lines)) {
        char delimiter = ',';
        int score = om_header_score(table->schema, table->lines.text, &delimiter);
        if (score <= best_score)
            continue;
        if (match_header(table, delimiter) || table->lines.failed)
            return;
        best_score = score;
        closest = *table->lines.error;
        table->failed = false;
    }
    if (best_score > 0) {
        table->failed = true;
        *table->lines.error = closest;
        return;
    }
    g_autofree char *needs = om_header_needs(table->schema);
    table->row_line = 1;
    om_table_fail(table, -1, "%s; this table needs the columns %s",
                  table->lines.number ? "found no header" : "the file is empty", needs);
}

om_table *om_table_open(om_source source, om_schema schema, om_error *error)
{
    om_table *table = g_new0(om_table, 1);
    table->schema = schema;
    table->positions = g_new0(int, schema.count);
    table->grid = source.grid;
    om_cells_init(&table->cells, ',');
    if (source.grid) {
        table->lines = (om_lines){.path = source.path, .error = error};
        for (int c = 0; c < schema.count; c++)
            table->positions[c] = om_names_find(&source.grid->columns, schema.columns[c].name);
        return table;
    }
    if (source.text)
        om_lines_open_text(&table->lines, source.path, source.text, source.size, error);
    if (source.text || om_lines_open(&table->lines, source.path, error))
        find_header(table);
    return table;
}

static bool next_grid_row(om_table *table)
{
    const om_grid *grid = table->grid;
    if (table->failed || table->grid_offset == grid->cells.count)
        return false;
    const char *first = grid->cells.at + table->grid_offset;
    int size = 0;
    for (int c = 0; c < om_keys_count(&grid->columns); c++)
        size += (int)strlen(first + size) + 1;
    table->grid_row.count = table->cells.texts.count = 0;
    char *copy = memcpy(om_vector_extend(table->grid_row, size), first, size);
    for (char *cell = copy; cell < copy + size; cell += strlen(cell) + 1)
        om_vector_push(table->cells.texts, cell);
    table->grid_offset += size;
    table->row_line++;
    return true;
}

/* Tables joined with cat repeat their header. */
static bool repeats_header(const om_table *table, int filled)
{
    if (filled != table->title_count)
        return false;
    for (int i = filled - 1; i >= 0; i--)
        if (table->cells.texts.at[i][0] != table->titles[i][0] ||
            strcmp(table->cells.texts.at[i], table->titles[i]) != 0)
            return false;
    return true;
}

bool om_table_next(om_table *table)
{
    if (table->grid)
        return next_grid_row(table);
    while (!table->failed && om_lines_next(&table->lines) && split_row(table)) {
        int filled = om_cells_filled(&table->cells);
        if (filled > table->title_count)
            return om_table_fail(table, -1,
                                 "the row has %d cells but the header has %d; a cell that holds "
                                 "a '%c' must be in quotes",
                                 filled, table->title_count, table->cells.delimiter);
        if (filled > 0 && !repeats_header(table, filled))
            return true;
    }
    return false;
}

bool om_table_close(om_table *table)
{
    bool succeeded = !om_table_failed(table) &&
                     om_marks_settle(&table->marks, table->cells.delimiter, table->lines.error);
    om_lines_close(&table->lines);
    om_cells_clear(&table->cells);
    g_strfreev(table->titles);
    g_free(table->positions);
    g_free(table->grid_row.at);
    g_free(table);
    return succeeded;
}

bool om_table_has(const om_table *table, int column)
{
    int position = table->positions[column];
    return position >= 0 && position < table->cells.texts.count && *table->cells.texts.at[position];
}

char *om_table_text(om_table *table, int column)
{
    if (om_table_has(table, column))
        return table->cells.texts.at[table->positions[column]];
    if (table->schema.columns[column].need == OM_REQUIRED)
        om_table_fail(table, column, table->grid ? "this field is required" : "the cell is empty");
    return table->blank;
}

const char *om_table_item_name(om_table *table, int column, const char *item)
{
    const char *fault = om_name_fault(item);
    if (fault)
        om_table_fail(table, column, "the name %s", fault);
    return table->grid ? item : om_text_unescape(item);
}

const char *om_table_name(om_table *table, int column)
{
    return om_table_item_name(table, column, om_table_text(table, column));
}

char *om_table_item(om_table *table, int column, char **rest)
{
    char *item = *rest;
    if (!*item)
        return NULL;
    char *end = item;
    while (*end && *end != '&')
        end++;
    bool has_more = *end == '&';
    *rest = end + has_more;
    item = om_text_trim(item, end - item);
    if (*item && (!has_more || **rest))
        return item;
    om_table_fail(table, column, "the list has an empty item; join items with one '&'");
    return NULL;
}

static om_number read_number(om_table *table, int column, const char *text, om_range range)
{
    om_number number;
    bool is_number = om_number_parse(text, &number);
    /* A clock of 2,400 is too small as a decimal, which leaves no doubt. */
    if (number.doubt && number.value > 0 && number.value < range.least)
        number = (om_number){.value = round(number.value * 1000)};
    if (!is_number)
        om_table_fail(table, column, "'%.40s' is not a number", text);
    else if (number.value < 0 && range.least >= 0)
        om_table_fail(table, column, "'%.40s' is negative", text);
    else if (number.value < range.least)
        om_table_fail(table, column, "'%.40s' is too small; the least is %.10g", text, range.least);
    else if (number.value > range.most)
        om_table_fail(table, column, "'%.40s' is too large; the limit is %.10g", text, range.most);
    else if (number.decimal || number.doubt)
        om_marks_note(&table->marks, number, text, om_table_at(table, column));
    return om_table_failed(table) ? (om_number){.value = range.fallback} : number;
}

double om_table_item_number(om_table *table, int column, const char *item, om_range range)
{
    return *item ? read_number(table, column, item, range).value : range.fallback;
}

double om_table_number(om_table *table, int column, om_range range)
{
    return om_table_item_number(table, column, om_table_text(table, column), range);
}

int om_table_integer(om_table *table, int column, om_range range)
{
    /* Messages leave their zeros out. */
    bool is_zero = table->grid && !om_table_has(table, column) &&
                   table->schema.columns[column].need == OM_REQUIRED;
    const char *text = is_zero ? "0" : om_table_text(table, column);
    if (!*text)
        return (int)range.fallback;
    om_number number = read_number(table, column, text, range);
    if (number.doubt)
        om_table_fail(table, column,
                      "'%s' could be a decimal or have a thousands separator; "
                      "write it in plain digits",
                      text);
    else if (number.value != floor(number.value))
        om_table_fail(table, column, "'%.40s' is not a whole number", text);
    return (int)number.value;
}

int om_table_choice(om_table *table, int column, const char *const *words)
{
    const char *text = om_table_text(table, column);
    for (int i = 0; words[i]; i++)
        if (!*text || g_ascii_strcasecmp(text, words[i]) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)words);
    om_table_fail(table, column, "'%.40s' is not one of %s", text, list);
    return 0;
}

bool om_table_flag(om_table *table, int column)
{
    static const char *const words[] = {"no", "yes", "false", "true", "0", "1", "n", "y", NULL};
    return om_table_choice(table, column, words) % 2;
}
