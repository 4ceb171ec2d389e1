/* A result as sections of typed fields. Each result lists its fields once, and every format is
 * printed from that list. */
#ifndef OM_REPORT_SHEET_H
#define OM_REPORT_SHEET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/vector.h"

typedef enum {
    OM_FORMAT_TABLE,
    OM_FORMAT_CSV,
    OM_FORMAT_JSON,
    OM_FORMAT_HTML
} om_format;

extern const char *const om_format_names[];

/* Sets of formats. */
enum {
    OM_IN_TABLE = 1 << OM_FORMAT_TABLE,
    OM_IN_CSV = 1 << OM_FORMAT_CSV,
    OM_IN_JSON = 1 << OM_FORMAT_JSON,
    OM_IN_HTML = 1 << OM_FORMAT_HTML,
    OM_IN_DATA = OM_IN_CSV | OM_IN_JSON,
    OM_IN_VIEWS = OM_IN_TABLE | OM_IN_HTML,
    OM_IN_DOCUMENTS = OM_IN_VIEWS | OM_IN_JSON, /* those that can hold several sections */
    OM_IN_ALL = OM_IN_VIEWS | OM_IN_DATA,
};

/* What a field holds, and how a table shows it. NULL and NaN mean that there is no value. */
typedef enum {
    OM_TEXT,       /* const char * */
    OM_CHOICE,     /* an enum, shown by its name */
    OM_INTEGER,    /* int */
    OM_BIT,        /* bool, as 0 or 1 */
    OM_POSITIVE,   /* int, where 0 means that there is no value */
    OM_INDEX,      /* int, where -1 means that there is no value */
    OM_COUNT,      /* double, as a whole number */
    OM_REAL,       /* double */
    OM_SHARE,      /* double, as a percentage */
    OM_FINE_SHARE, /* double, as a percentage with three decimals */
    OM_GAIN,       /* double, as a percentage with a sign */
    OM_BAR,        /* double from 0 to 1, as a bar */
    OM_LIST,       /* a pointer to rows; for JSON only */
} om_field_kind;

typedef struct om_field om_field;

typedef struct {
    const om_field *fields;
    size_t row_size;
    size_t count_offset; /* of the int that counts the rows, in the outer row */
} om_list;

/* A list of fields ends with one that has no formats. */
struct om_field {
    const char *key;   /* for CSV and JSON */
    const char *title; /* for a table; the key if NULL */
    om_field_kind kind;
    unsigned formats;
    size_t offset;
    const void *detail; /* the names of a choice, or an om_list */
};

/* The field `member` of the struct `row`. */
#define OM_FIELD(row, member, key, title, kind, formats)                                           \
    {                                                                                              \
        key, title, kind, formats, offsetof(row, member), NULL                                     \
    }

#define OM_CHOICE_FIELD(row, member, key, formats, names)                                          \
    {                                                                                              \
        key, NULL, OM_CHOICE, formats, offsetof(row, member), names                                \
    }

typedef struct om_section om_section;

/* Drawn on a page, above the section's table. */
typedef struct {
    void (*draw)(FILE *stream, const om_section *section);
    const char *x, *y; /* keys of its fields */
} om_chart;

struct om_section {
    const char *key;
    const om_field *fields; /* NULL for a chart alone */
    unsigned formats;       /* one section of a result is in CSV */
    bool is_record;         /* one row, shown as an object or as labelled values */
    int row_count;
    int screen_rows;               /* how many a table shows unless asked for all; 0 for no limit */
    const char *noun;              /* for its rows, in the plural, to say that more were cut */
    const char *heading, *caption; /* on a page */
    om_chart chart;

    const void *(*get_row)(const om_section *section, int index); /* valid until the next call */
    void *source;
    size_t row_size;
};

typedef OM_VECTOR(om_section) om_sections;

/* A section's rows: an array, or what a function makes of a source. */
#define OM_ROWS(array, count)                                                                      \
    .row_count = (count), .get_row = om_section_array_row, .source = (void *)(array),              \
    .row_size = sizeof *(array)
#define OM_MADE_ROWS(get, from, count) .row_count = (count), .get_row = (get), .source = (from)

const void *om_section_array_row(const om_section *section, int index);

typedef struct {
    FILE *stream;
    om_format format;
    const char *title; /* of a page */
    bool show_all;     /* a table then cuts neither rows nor long texts */
    bool lists_steps;  /* a plan's CSV then has its steps, and not its tasks */
} om_output;

/* The caller checks the stream for errors. */
void om_sheet_print(const om_output *output, const om_section *sections, int count);

/* For the formats. */
void om_sheet_print_table(const om_output *output, const om_section *sections, int count);
void om_sheet_print_csv(FILE *stream, const om_section *section);
void om_sheet_print_json(FILE *stream, const om_section *sections, int count);

void om_sheet_print_html(const om_output *output, const om_section *sections, int count);

/* The fields of one format, less any that has no value in the first rows, such as a clock where
 * there are none. */
GPtrArray *om_section_shown_fields(const om_section *section, unsigned format, int row_count);

/* As people read it. The caller frees it. */
char *om_field_display(const om_field *field, const void *row);

static inline const char *om_field_title(const om_field *field)
{
    return field->title ? field->title : field->key;
}

/* NULL unless the field holds text, or a choice. */
const char *om_field_text(const om_field *field, const void *row);

/* NaN unless the field holds a number. */
double om_field_number(const om_field *field, const void *row);

static inline bool om_field_is_text(const om_field *field)
{
    return field->kind == OM_TEXT || field->kind == OM_CHOICE;
}

static inline bool om_field_is_whole(const om_field *field)
{
    return field->kind == OM_INTEGER || field->kind == OM_POSITIVE || field->kind == OM_INDEX;
}

#endif
