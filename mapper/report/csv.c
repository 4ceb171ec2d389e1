#include <csv.h>
#include <math.h>

#include "base/cells.h"
#include "report/writer.h"

static void write_text(om_writer *writer, const char *text)
{
    g_autofree char *escaped = om_text_is_formula(text) ? g_strconcat("'", text, NULL) : NULL;
    if (escaped)
        text = escaped;
    /* Semicolons and tabs too: a spreadsheet may split at them, and so start a formula. */
    size_t plain = strcspn(text, ",;\t\"\r\n");
    if (!text[plain]) {
        om_write(writer, text, plain);
        return;
    }
    int size = (int)csv_write(NULL, 0, text, strlen(text));
    csv_write(om_vector_extend(writer->bytes, size), size, text, strlen(text));
}

/* With no row, writes the header. */
static void write_row(om_writer *writer, const om_field *fields, const void *row)
{
    for (const om_field *field = fields; field->formats; field++) {
        if (!(field->formats & OM_IN_CSV))
            continue;
        const char *text = row ? om_field_text(field, row) : field->key;
        double number = text ? NAN : om_field_number(field, row);
        if (text)
            write_text(writer, text);
        else if (!isnan(number))
            om_write_number(writer, number);
        om_write_text(writer, ",");
    }
    writer->bytes.at[writer->bytes.count - 1] = '\n';
}

void om_sheet_print_csv(FILE *stream, const om_section *section)
{
    g_autoptr(om_writer) writer = om_writer_new(stream);
    write_row(writer, section->fields, NULL);
    for (int r = 0; r < section->row_count && om_writer_drain(writer); r++)
        write_row(writer, section->fields, section->get_row(section, r));
}
