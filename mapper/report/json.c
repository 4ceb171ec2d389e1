/* Rows are written one to a line, as they come, so that a long result is never held whole. */
#include <jansson.h>
#include <math.h>

#include "report/writer.h"

static void write_string(om_writer *writer, const char *text)
{
    const char *end = text;
    while ((unsigned char)*end >= ' ' && *end != '"' && *end != '\\')
        end++;
    if (!*end) {
        om_write_text(writer, "\"");
        om_write(writer, text, end - text);
        om_write_text(writer, "\"");
        return;
    }
    json_t *string = json_string(text);
    int size = (int)json_dumpb(string, NULL, 0, JSON_ENCODE_ANY);
    json_dumpb(string, om_vector_extend(writer->bytes, size), size, JSON_ENCODE_ANY);
    json_decref(string);
}

/* `before` ends with the opening quote. Keys are our own, and need no escaping. */
static inline void write_key(om_writer *writer, const char *before, const char *key)
{
    om_write_text(writer, before);
    om_write_text(writer, key);
    om_write_text(writer, "\": ");
}

static void write_row(om_writer *writer, const om_field *fields, const void *row);

static void write_list(om_writer *writer, const om_field *field, const char *row)
{
    const om_list *list = field->detail;
    const char *first = *(const char *const *)(const void *)(row + field->offset);
    int count = *(const int *)(const void *)(row + list->count_offset);
    om_write_text(writer, "[");
    for (int i = 0; i < count; i++) {
        om_write_text(writer, i ? ", " : "");
        write_row(writer, list->fields, first + i * list->row_size);
    }
    om_write_text(writer, "]");
}

static void write_row(om_writer *writer, const om_field *fields, const void *row)
{
    om_write_text(writer, "{");
    bool is_first = true;
    for (const om_field *field = fields; field->formats; field++) {
        if (!(field->formats & OM_IN_JSON))
            continue;
        if (!is_first)
            om_write_text(writer, ", ");
        is_first = false;
        write_key(writer, "\"", field->key);
        const char *text = om_field_text(field, row);
        double number = text ? NAN : om_field_number(field, row);
        if (field->kind == OM_LIST)
            write_list(writer, field, row);
        else if (text)
            write_string(writer, text);
        else if (isnan(number))
            om_write_text(writer, "null");
        else
            om_write_number(writer, number);
    }
    om_write_text(writer, "}");
}

static void write_section(om_writer *writer, const om_section *section)
{
    if (section->is_record) {
        write_row(writer, section->fields, section->get_row(section, 0));
        return;
    }
    om_write_text(writer, "[");
    for (int r = 0; r < section->row_count && om_writer_drain(writer); r++) {
        om_write_text(writer, r ? ",\n    " : "\n    ");
        write_row(writer, section->fields, section->get_row(section, r));
    }
    om_write_text(writer, section->row_count ? "\n  ]" : "]");
}

void om_sheet_print_json(FILE *stream, const om_section *sections, int count)
{
    g_autoptr(om_writer) writer = om_writer_new(stream);
    const char *before = "{\n  \"";
    for (int i = 0; i < count; i++) {
        if (sections[i].formats & OM_IN_JSON) {
            write_key(writer, before, sections[i].key);
            write_section(writer, &sections[i]);
            before = ",\n  \"";
        }
    }
    om_write_text(writer, "\n}\n");
}
