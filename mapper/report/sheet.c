#include "report/sheet.h"

#include <math.h>

const char *const om_format_names[] = {"table", "csv", "json", "html", NULL};

enum {
    BAR_WIDTH = 24
};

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
    if (field->kind == OM_BIT)
        return *(const bool *)value;
    if (!om_field_is_whole(field))
        return isfinite(*(const double *)value) ? *(const double *)value : NAN;
    int whole = *(const int *)value;
    return (whole == 0 && field->kind == OM_POSITIVE) || (whole < 0 && field->kind == OM_INDEX)
               ? NAN
               : (double)whole;
}

static char *format_bar(double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    long length = lround(CLAMP(share, 0, 1) * BAR_WIDTH * 8);
    GString *bar = g_string_new(NULL);
    for (long i = 0; i < length / 8; i++)
        g_string_append(bar, "█");
    return g_string_free(g_string_append(bar, eighths[length % 8]), FALSE);
}

static char *format_real(double number)
{
    double size = fabs(number);
    if (size >= 1e9 || (size < 1e-3 && size > 0))
        return g_strdup_printf("%.4g", number);
    return g_strdup_printf("%.*f", size >= 1e5 ? 0 : size >= 100 ? 1 : 3, number);
}

char *om_field_display(const om_field *field, const void *row)
{
    const char *text = om_field_text(field, row);
    double number = om_field_number(field, row);
    if (text || isnan(number))
        return g_strdup(text ? text : "-");
    switch (field->kind) {
    case OM_REAL:
        return format_real(number);
    case OM_SHARE:
        return g_strdup_printf("%.1f%%", 100 * number);
    case OM_FINE_SHARE:
        return g_strdup_printf("%.3f%%", 100 * number);
    case OM_GAIN:
        return g_strdup_printf("%+.1f%%", fabs(number) < 0.0005 ? 0 : 100 * number);
    case OM_BAR:
        return format_bar(number);
    default:
        return g_strdup_printf("%.0f", number);
    }
}

const void *om_section_array_row(const om_section *section, int index)
{
    return (const char *)section->source + index * section->row_size;
}

GPtrArray *om_section_shown_fields(const om_section *section, unsigned format, int row_count)
{
    GPtrArray *shown = g_ptr_array_new();
    for (const om_field *field = section->fields; field->formats; field++) {
        bool has_value = false;
        for (int r = 0; r < row_count && (field->formats & format) && !has_value; r++) {
            const void *row = section->get_row(section, r);
            has_value = om_field_text(field, row) || !isnan(om_field_number(field, row));
        }
        if (has_value)
            g_ptr_array_add(shown, (gpointer)field);
    }
    return shown;
}

void om_sheet_print(const om_output *output, const om_section *sections, int count)
{
    if (output->format == OM_FORMAT_TABLE)
        om_sheet_print_table(output, sections, count);
    if (output->format == OM_FORMAT_HTML)
        om_sheet_print_html(output, sections, count);
    if (output->format == OM_FORMAT_JSON)
        om_sheet_print_json(output->stream, sections, count);
    for (int i = 0; i < count && output->format == OM_FORMAT_CSV; i++)
        if (sections[i].formats & OM_IN_CSV)
            om_sheet_print_csv(output->stream, &sections[i]);
}
