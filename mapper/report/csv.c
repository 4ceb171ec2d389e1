#include <csv.h>
#include <math.h>
#include <string.h>

#include "base/cells.h"
#include "base/number.h"
#include "base/vector.h"
#include "report/sheet.h"

enum { FLUSH_BYTES = 64 * 1024 };

typedef OM_VECTOR(char) bytes;

/* Down a long column most numbers repeat the one above, and formatting them is the slow part. */
typedef struct {
    const om_field *field;
    double number;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    int length;
} column;

static void append(bytes *out, const char *text, int length)
{
    memcpy(om_vector_extend(*out, length), text, length);
}

static void append_text(bytes *out, const char *text)
{
    g_autofree char *escaped = om_text_is_formula(text) ? g_strconcat("'", text, NULL) : NULL;
    if (escaped)
        text = escaped;
    /* Semicolons and tabs too: a spreadsheet may split at them, and so start a formula. */
    size_t plain = strcspn(text, ",;\t\"\r\n");
    if (!text[plain]) {
        append(out, text, (int)plain);
        return;
    }
    int size = (int)csv_write(NULL, 0, text, strlen(text));
    csv_write(om_vector_extend(*out, size), size, text, strlen(text));
}

static void format_number(column *cell, double number)
{
    cell->number = number;
    if (!om_field_is_whole(cell->field) || number < 0) {
        cell->length = (int)strlen(g_ascii_formatd(cell->text, sizeof cell->text, "%.12g", number));
        return;
    }
    cell->length = om_number_write_whole(cell->text, (gint64)number, 1);
}

static void append_cell(bytes *out, column *cell, const void *row)
{
    const char *text = om_field_text(cell->field, row);
    double number = om_field_number(cell->field, row);
    if (text)
        append_text(out, text);
    if (isnan(number))
        return;
    if (number != cell->number)
        format_number(cell, number);
    append(out, cell->text, cell->length);
}

void om_sheet_print_csv(FILE *stream, const om_section *section)
{
    bytes out = {0};
    OM_VECTOR(column) columns = {0};
    for (const om_field *field = section->fields; field->formats; field++)
        if (field->formats & OM_IN_CSV)
            om_vector_push(columns, (column){.field = field, .number = NAN});

    for (int r = -1; r < section->row_count && !ferror(stream); r++) {
        const void *row = r < 0 ? NULL : section->get_row(section->source, r);
        for (int c = 0; c < columns.count; c++) {
            if (row)
                append_cell(&out, &columns.at[c], row);
            else
                append_text(&out, columns.at[c].field->key);
            om_vector_push(out, c + 1 < columns.count ? ',' : '\n');
        }
        if (out.count >= FLUSH_BYTES || r + 1 == section->row_count) {
            fwrite(out.at, 1, out.count, stream);
            out.count = 0;
        }
    }
    g_free(columns.at);
    g_free(out.at);
}
