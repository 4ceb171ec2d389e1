/* Rows are written one to a line, as they come, so that a long result is never held whole. */
#include <jansson.h>
#include <math.h>

#include "report/sheet.h"

static json_t *row_to_json(const om_field *fields, const void *row);

static json_t *list_to_json(const om_field *field, const char *row)
{
    const om_list *list = field->detail;
    const char *first = *(const char *const *)(const void *)(row + field->offset);
    int count = *(const int *)(const void *)(row + list->count_offset);
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, row_to_json(list->fields, first + i * list->row_size));
    return array;
}

static json_t *field_to_json(const om_field *field, const void *row)
{
    if (field->kind == OM_LIST)
        return list_to_json(field, row);
    const char *text = om_field_text(field, row);
    double number = om_field_number(field, row);
    if (text)
        return json_string(text);
    if (isnan(number))
        return json_null();
    return om_field_is_whole(field) ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *row_to_json(const om_field *fields, const void *row)
{
    json_t *object = json_object();
    for (const om_field *field = fields; field->formats; field++)
        if (field->formats & OM_IN_JSON)
            json_object_set_new_nocheck(object, field->key, field_to_json(field, row));
    return object;
}

static void print_row(FILE *stream, const om_section *section, int index)
{
    json_t *object = row_to_json(section->fields, section->get_row(section->source, index));
    json_dumpf(object, stream, JSON_REAL_PRECISION(15));
    json_decref(object);
}

static void print_section(FILE *stream, const om_section *section)
{
    fprintf(stream, "  \"%s\": ", section->key);
    if (section->is_record) {
        print_row(stream, section, 0);
        return;
    }
    fputc('[', stream);
    for (int r = 0; r < section->row_count && !ferror(stream); r++) {
        fputs(r ? ",\n    " : "\n    ", stream);
        print_row(stream, section, r);
    }
    fputs(section->row_count ? "\n  ]" : "]", stream);
}

void om_sheet_print_json(FILE *stream, const om_section *sections, int count)
{
    const char *before = "{\n";
    for (int i = 0; i < count; i++) {
        if (sections[i].formats & OM_IN_JSON) {
            fputs(before, stream);
            print_section(stream, &sections[i]);
            before = ",\n";
        }
    }
    fputs("\n}\n", stream);
}
