/* A result as sections of typed fields. Each result lists its fields once, and every format is
 * printed from that list. */
#ifndef OM_REPORT_SHEET_H
#define OM_REPORT_SHEET_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum {
    OM_FORMAT_TABLE,
    OM_FORMAT_CSV,
    OM_FORMAT_JSON
} om_format;

extern const char *const om_format_names[];

/* Sets of formats. */
enum {
    OM_IN_TABLE = 1 << OM_FORMAT_TABLE,
    OM_IN_CSV = 1 << OM_FORMAT_CSV,
    OM_IN_JSON = 1 << OM_FORMAT_JSON,
    OM_IN_DATA = OM_IN_CSV | OM_IN_JSON,
    OM_IN_ALL = OM_IN_TABLE | OM_IN_DATA,
};

/* What a field holds, and how a table shows it. NULL and NaN mean that there is no value. */
typedef enum {
    OM_TEXT,     /* const char * */
    OM_CHOICE,   /* an enum, shown by its name */
    OM_INTEGER,  /* int */
    OM_POSITIVE, /* int, where 0 means that there is no value */
    OM_REAL,     /* double */
    OM_SHARE,    /* double, as a percentage */
    OM_GAIN,     /* double, as a percentage with a sign */
    OM_BAR,      /* double from 0 to 1, as a bar */
    OM_LIST,     /* a pointer to rows; for JSON only */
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

typedef struct {
    const char *key;
    const char *noun; /* for its rows, in the plural */
    const om_field *fields;
    unsigned formats; /* one section of a result is in CSV */
    bool is_record;   /* one row, shown as an object or as labelled values */
    int row_count;
    int screen_rows; /* how many a table shows unless asked for all; 0 for no limit */

    /* Returns a row, which is valid until the next call. */
    const void *(*get_row)(void *source, int index);
    void *source;
} om_section;

typedef struct {
    FILE *stream;
    om_format format;
    bool show_all; /* a table then cuts neither rows nor long texts */
} om_output;

/* The caller checks the stream for errors. */
void om_sheet_print(const om_output *output, const om_section *sections, int count);

/* For the formats. */
void om_sheet_print_table(const om_output *output, const om_section *sections, int count);
void om_sheet_print_csv(FILE *stream, const om_section *section);
void om_sheet_print_json(FILE *stream, const om_section *sections, int count);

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
    return field->kind == OM_INTEGER || field->kind == OM_POSITIVE;
}

/* A get_row for a record, whose source is the row itself. */
const void *om_sheet_only_row(void *source, int index);

#endif
