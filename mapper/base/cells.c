#include "base/cells.h"

#include <oppmap/limits.h>
#include <string.h>

static const char NO_BREAK_SPACE[] = "\xc2\xa0";

static int is_blank(unsigned char c)
{
    return c == ' ' || c == '\t';
}

static int is_space(unsigned char c)
{
    return c == ' ';
}

char *om_text_trim(char *text, size_t length)
{
    char *end = text + length;
    while (text < end && !g_ascii_isgraph(*text)) {
        if (is_blank(*text))
            text++;
        else if (end - text >= 2 && memcmp(text, NO_BREAK_SPACE, 2) == 0)
            text += 2;
        else
            break;
    }
    while (text < end && !g_ascii_isgraph(end[-1])) {
        if (is_blank(end[-1]))
            end--;
        else if (end - text >= 2 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0)
            end -= 2;
        else
            break;
    }
    *end = '\0';
    return text;
}

bool om_text_is_formula(const char *text)
{
    while (*text == '\'')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}

void om_cells_init(om_cells *cells, char delimiter)
{
    *cells = (om_cells){.delimiter = delimiter, .unquoted = g_string_chunk_new(1024)};
    csv_init(&cells->parser, CSV_STRICT | CSV_APPEND_NULL);
    csv_set_delim(&cells->parser, delimiter);
    csv_set_space_func(&cells->parser, delimiter == '\t' ? is_space : is_blank);
    csv_set_blk_size(&cells->parser, 4096);
}

void om_cells_clear(om_cells *cells)
{
    g_free(cells->texts.at);
    csv_free(&cells->parser);
    g_clear_pointer(&cells->unquoted, g_string_chunk_free);
}

static void take_cell(void *text, size_t length, void *context)
{
    om_cells *cells = context;
    char *copy = g_string_chunk_insert_len(cells->unquoted, text, (gssize)length);
    om_vector_push(cells->texts, om_text_trim(copy, length));
}

static void end_row(int ending, void *context)
{
    (void)ending;
    ((om_cells *)context)->inside_quotes = false;
}

static om_row_state split_quoted(om_cells *cells, char *line, size_t length)
{
    if (!cells->inside_quotes) {
        g_string_chunk_clear(cells->unquoted);
        cells->quoted_bytes = 0;
    }
    cells->inside_quotes = true;
    line[length++] = '\n';
    cells->quoted_bytes += length;
    if (cells->quoted_bytes > OM_MAX_ROW_BYTES ||
        csv_parse(&cells->parser, line, length, take_cell, end_row, cells) != length)
        return OM_ROW_BAD_QUOTE;
    return cells->inside_quotes ? OM_ROW_CONTINUES : OM_ROW_WHOLE;
}

om_row_state om_cells_feed(om_cells *cells, char *line, size_t length)
{
    if (!cells->inside_quotes)
        cells->texts.count = 0;
    if (cells->inside_quotes || memchr(line, '"', length))
        return split_quoted(cells, line, length);

    /* With no quotes there is nothing to parse, and cutting in place is several times faster. */
    char delimiter = cells->delimiter;
    line[length] = delimiter;
    for (char *start = line; start <= line + length;) {
        char *end = start;
        while (*end != delimiter)
            end++;
        om_vector_push(cells->texts, om_text_trim(start, end - start));
        start = end + 1;
    }
    return OM_ROW_WHOLE;
}
