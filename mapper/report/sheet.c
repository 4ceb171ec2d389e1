#include "report/sheet.h"

#include <math.h>

const char *const om_format_names[] = {"table", "csv", "json", NULL};

const char *om_field_text(const om_field *field, const void *row)
{
    const void *value = (const char *)row + field->offset;
    if (field->kind == OM_CHOICE)
        return ((const char *const *)field->detail)[*(const unsigned *)value];
    return field->kind == OM_TEXT ? *(const char *const *)value : NULL;
}

double om_field_number(const om_field *field, const void *row)
{
    const void *value = (const char *)row + field->offset;
    if (om_field_is_text(field) || field->kind == OM_LIST)
        return NAN;
    if (!om_field_is_whole(field))
        return isfinite(*(const double *)value) ? *(const double *)value : NAN;
    int whole = *(const int *)value;
    return whole == 0 && field->kind == OM_POSITIVE ? NAN : (double)whole;
}

const void *om_sheet_only_row(void *source, int index)
{
    (void)index;
    return source;
}

void om_sheet_print(const om_output *output, const om_section *sections, int count)
{
    if (output->format == OM_FORMAT_TABLE)
        om_sheet_print_table(output, sections, count);
    if (output->format == OM_FORMAT_JSON)
        om_sheet_print_json(output->stream, sections, count);
    for (int i = 0; i < count && output->format == OM_FORMAT_CSV; i++)
        if (sections[i].formats & OM_IN_CSV)
            om_sheet_print_csv(output->stream, &sections[i]);
}
