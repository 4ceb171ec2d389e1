#include "import/sacct_rows.h"

#include <oppmap/limits.h>

/* Where a table has two titles for one field, the later of them here is the more exact. */
static const struct {
    const char *title;
    om_sacct_field field;
} TITLES[] = {
    {"JobID", OM_SACCT_ID},
    {"JobIDRaw", OM_SACCT_ID},
    {"JobName", OM_SACCT_NAME},
    {"Partition", OM_SACCT_PARTITION},
    {"State", OM_SACCT_STATE},
    {"Start", OM_SACCT_START},
    {"End", OM_SACCT_END},
    {"Elapsed", OM_SACCT_ELAPSED},
    {"ElapsedRaw", OM_SACCT_ELAPSED},
    {"AllocNodes", OM_SACCT_NODE_COUNT},
    {"NNodes", OM_SACCT_NODE_COUNT},
    {"NCPUS", OM_SACCT_CPU_COUNT},
    {"AllocCPUS", OM_SACCT_CPU_COUNT},
    {"NodeList", OM_SACCT_NODES},
    {"ReqCPUFreqMax", OM_SACCT_CLOCK},
    {"ReqCPUFreq", OM_SACCT_CLOCK},
    {"ConsumedEnergy", OM_SACCT_JOULES},
    {"ConsumedEnergyRaw", OM_SACCT_JOULES},
};

/* sacct prints what users wrote in these as it is, delimiters and line breaks included. */
static const char *const FREE_TEXTS[] = {"jobname",       "comment",     "admincomment",
                                         "systemcomment", "constraints", "workdir",
                                         "submitline",    "extra",       NULL};

typedef struct {
    om_import *import;
    void (*visit)(void *context, const om_sacct_row *row);
    void *context;

    int width; /* 0 until the columns are known */
    int positions[OM_SACCT_FIELD_COUNT];
    int free_column; /* the only one with free text; or -1 */
    char delimiter;  /* a space for fixed widths; 0 until it is known */
    om_ints ends;    /* of the fixed columns */
    om_cells cells;

    GString *held; /* the first lines of a row that has too few fields so far */
    int held_line, held_fields;
} row_reader;

static char find_delimiter(const char *text)
{
    for (const char *tried = "|\t;,"; *tried; tried++)
        if (strchr(text, *tried))
            return *tried;
    return ' ';
}

/* False unless they include the job's id. */
static bool take_titles(row_reader *reader, const char *text, char delimiter)
{
    g_auto(GStrv) words = g_strsplit(text, (char[]){delimiter, '\0'}, -1);
    int exactness[OM_SACCT_FIELD_COUNT] = {0};
    int width = 0;
    int free_columns = 0;
    for (char **word = words; *word; word++) {
        /* --format takes a width after a title. */
        (*word)[strcspn(*word, "%")] = '\0';
        g_strdelimit(*word, "\"", ' ');
        g_autofree char *title = g_ascii_strdown(om_text_trim(*word, strlen(*word)), -1);
        if (!*title && delimiter == ' ')
            continue;
        for (int i = 0; i < (int)G_N_ELEMENTS(TITLES); i++)
            if (g_ascii_strcasecmp(title, TITLES[i].title) == 0 &&
                i >= exactness[TITLES[i].field]) {
                reader->positions[TITLES[i].field] = width;
                exactness[TITLES[i].field] = i + 1;
            }
        if (g_strv_contains(FREE_TEXTS, title))
            reader->free_column = free_columns++ ? -1 : width;
        width++;
    }
    for (int field = 0; field < OM_SACCT_FIELD_COUNT; field++)
        reader->positions[field] = exactness[field] ? reader->positions[field] : -1;
    reader->free_column = free_columns ? reader->free_column : -1;
    reader->width = exactness[OM_SACCT_ID] ? width : 0;
    return reader->width > 0;
}

static void set_delimiter(row_reader *reader, char delimiter)
{
    reader->delimiter = delimiter;
    reader->ends.count = 0;
    om_cells_clear(&reader->cells);
    om_cells_init(&reader->cells, delimiter);
}

static int count_fields(const char *text)
{
    int count = 1;
    for (; *text; text++)
        count += *text == '|';
    return count;
}

static void split_parsable(row_reader *reader, char *text)
{
    int extra = reader->free_column < 0 ? 0 : count_fields(text) - reader->width;
    for (char *end = text; end; text = end + 1) {
        end = strchr(text, '|');
        for (; extra > 0 && reader->cells.texts.count == reader->free_column; extra--)
            end = strchr(end + 1, '|');
        om_vector_push(reader->cells.texts,
                       om_text_trim(text, end ? (size_t)(end - text) : strlen(text)));
        if (!end)
            break;
    }
}

/* By the ruler under the header, since fields may be empty or hold spaces. Text that was pasted and
 * has lost its alignment is split at its spaces. */
static void split_fixed(row_reader *reader, char *text)
{
    int length = (int)strlen(text);
    bool is_aligned = reader->ends.count > 0 && reader->ends.count == reader->width &&
                      length > reader->ends.at[reader->ends.count - 1] / 2;
    for (int i = 0; i < reader->ends.count; i++)
        is_aligned &= reader->ends.at[i] >= length || text[reader->ends.at[i]] == ' ';
    for (int i = 0, start = 0; is_aligned && i < reader->width; i++) {
        int end = MIN(reader->ends.at[i], length);
        om_vector_push(reader->cells.texts, om_text_trim(text + start, end - start));
        start = MIN(end + 1, length);
    }
    char *rest = NULL;
    for (char *word = is_aligned ? NULL : strtok_r(text, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        om_vector_push(reader->cells.texts, word);
}

static void take_row(row_reader *reader, char *text, int line)
{
    reader->cells.texts.count = 0;
    if (reader->delimiter == '|') {
        split_parsable(reader, text);
    } else if (reader->delimiter == ' ') {
        split_fixed(reader, text);
    } else if (om_cells_feed(&reader->cells, text, strlen(text)) != OM_ROW_WHOLE) {
        set_delimiter(reader, reader->delimiter);
        om_import_reject(reader->import, line, "a quote is stray or not closed on this line");
        return;
    }
    int count = reader->cells.texts.count;
    if (count < reader->width || om_cells_filled(&reader->cells) > reader->width) {
        om_import_reject(reader->import, line, "the row has %d fields but there are %d columns",
                         count, reader->width);
        return;
    }
    om_sacct_row row = {.has_fixed_widths = reader->delimiter == ' ', .line = line};
    for (int field = 0; field < OM_SACCT_FIELD_COUNT; field++)
        if (reader->positions[field] >= 0)
            row.fields[field] = reader->cells.texts.at[reader->positions[field]];
    reader->visit(reader->context, &row);
}

static void release_held(row_reader *reader)
{
    if (reader->held_line > 0)
        take_row(reader, reader->held->str, reader->held_line);
    reader->held_line = reader->held_fields = 0;
    g_string_truncate(reader->held, 0);
}

/* A line break in a field leaves a row in pieces, each with too few fields. */
static void take_parsable(row_reader *reader, char *text, int line)
{
    int fields = count_fields(text);
    if (fields >= reader->width || reader->held_fields + fields - 1 > reader->width ||
        reader->held->len > OM_MAX_ROW_BYTES)
        release_held(reader);
    if (fields >= reader->width) {
        take_row(reader, text, line);
        return;
    }
    if (reader->held_line > 0)
        g_string_append_c(reader->held, '\n');
    g_string_append(reader->held, text);
    reader->held_fields += fields - (reader->held_line > 0);
    reader->held_line = reader->held_line ? reader->held_line : line;
    if (reader->held_fields == reader->width)
        release_held(reader);
}

static bool take_header(row_reader *reader, const char *text, int line)
{
    const char *first = text + strspn(text, " \"");
    if (g_ascii_isdigit(*first) || (!strstr(text, "JobID") && reader->width > 0))
        return false;
    row_reader tried = *reader;
    if (!take_titles(&tried, text, find_delimiter(text)) ||
        (reader->width > 0 && tried.positions[OM_SACCT_ELAPSED] < 0))
        return false;
    release_held(reader);
    take_titles(reader, text, find_delimiter(text));
    set_delimiter(reader, find_delimiter(text));
    if (reader->positions[OM_SACCT_ELAPSED] < 0)
        om_import_fail(reader->import, line, "there is no Elapsed column; run: " OM_SACCT_COMMAND);
    return true;
}

static void take_ruler(row_reader *reader, const char *text)
{
    reader->ends.count = 0;
    for (int i = 0; text[i]; i++)
        if (text[i] == '-' && text[i + 1] != '-')
            om_vector_push(reader->ends, i + 1);
}

static void take_line(void *context, char *text, int line)
{
    row_reader *reader = context;
    if (!text[strspn(text, " \t,;|")] && reader->held_line == 0)
        return;
    if (take_header(reader, text, line) || reader->width == 0)
        return;
    if (!reader->delimiter)
        set_delimiter(reader, strchr(text, '|') || !strchr(text, ' ') ? find_delimiter(text) : ' ');
    if (reader->delimiter == ' ' && !text[strspn(text, "- ")])
        take_ruler(reader, text);
    else if (reader->delimiter == '|')
        take_parsable(reader, text, line);
    else
        take_row(reader, text, line);
}

void om_sacct_each_row(om_import *import, void (*visit)(void *context, const om_sacct_row *row),
                       void *context)
{
    g_autoptr(GString) held = g_string_new(NULL);
    row_reader reader = {import, visit, context, .held = held};
    om_cells_init(&reader.cells, ',');
    const char *columns = import->settings.columns;
    if (columns && (!take_titles(&reader, columns, ',') || reader.positions[OM_SACCT_ELAPSED] < 0))
        om_import_fail(import, 0, "--columns must include JobID, and Elapsed or ElapsedRaw");
    else
        om_import_each_line(import, take_line, &reader);
    release_held(&reader);
    if (reader.width == 0)
        om_import_fail(import, 0,
                       "found no header with JobID; give --columns what sacct's --format was "
                       "given, or run: " OM_SACCT_COMMAND);
    om_cells_clear(&reader.cells);
    g_free(reader.ends.at);
}
