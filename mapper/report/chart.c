/* Bar charts and curves. */
#include <math.h>

#include "base/vector.h"
#include "report/html.h"

enum {
    WIDTH = 760,
    MOST_BARS = 30,
    BAR_HEIGHT = 20,
    MOST_COLUMNS = 500,
    COLUMNS_HEIGHT = 150,
    LABEL_WIDTH = 200,
    LABEL_LETTERS = 28,
    VALUE_WIDTH = 60,
    CURVE_HEIGHT = 360,
    CURVE_LEFT = 80,
    CURVE_BOTTOM = 46,
    CURVE_MARGIN = 24,
};

/* From values to pixels. */
typedef struct {
    double low, high;
    double from, to;
} scale;

static int pixel(scale axis, double value)
{
    double share = axis.high > axis.low ? (value - axis.low) / (axis.high - axis.low) : 0;
    return (int)lround(axis.from + share * (axis.to - axis.from));
}

static const om_field *find_field(const om_section *section, const char *key)
{
    const om_field *field = section->fields;
    while (strcmp(field->key, key) != 0)
        field++;
    return field;
}

static double value_at(const om_section *section, const om_field *field, int row)
{
    return om_field_number(field, section->get_row(section, row));
}

static void widen(scale *axis, const om_section *section, const om_field *field)
{
    for (int r = 0; r < section->row_count; r++) {
        axis->low = fmin(axis->low, value_at(section, field, r));
        axis->high = fmax(axis->high, value_at(section, field, r));
    }
}

char *om_chart_shorten(const char *text, long length)
{
    if (g_utf8_strlen(text, -1) <= length)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, length - 1);
    return g_strconcat(start, "…", NULL);
}

typedef struct {
    int row;
    double value;
} bar;

static int compare_bars(const void *a, const void *b)
{
    const bar *x = a;
    const bar *y = b;
    return x->value != y->value ? OM_COMPARE(y->value, x->value) : OM_COMPARE(x->row, y->row);
}

static void draw_bar(FILE *stream, const om_section *section, scale axis, bar one, int top)
{
    int height = BAR_HEIGHT;
    const void *row = section->get_row(section, one.row);
    const char *name = om_field_text(find_field(section, section->chart.x), row);
    g_autofree char *label = om_chart_shorten(name, LABEL_LETTERS);
    g_autofree char *value = om_field_display(find_field(section, section->chart.y), row);
    int left = pixel(axis, MIN(one.value, 0));
    int right = pixel(axis, MAX(one.value, 0));
    int baseline = top + height / 2 + 3;
    om_html(stream,
            "<g><title>%s: %s</title><text x='%d' y='%d' text-anchor='end'>%s</text>"
            "<rect class='%s' x='%d' y='%d' width='%d' height='%d'/><text x='%d' "
            "y='%d'>%s</text></g>\n",
            name, value, LABEL_WIDTH - 8, baseline, label, one.value < 0 ? "down" : "up", left, top,
            MAX(right - left, 1), height - 3, right + 6, baseline, value);
}

/* Too many to label: all of them as thin columns, which name themselves under the pointer. */
static void draw_columns(FILE *stream, const om_section *section, scale values, const bar *bars,
                         int count)
{
    const om_field *field = find_field(section, section->chart.y);
    int columns = MIN(count, MOST_COLUMNS);
    scale across = {0, columns, LABEL_WIDTH, WIDTH - VALUE_WIDTH};
    scale up = {values.low, values.high, COLUMNS_HEIGHT - 4, 4};
    om_html(stream,
            "<svg role='img' aria-label='All, in order' width='%d' viewBox='0 0 %d %d'>\n"
            "<text x='%d' y='%d' text-anchor='end'>all %d, in order</text>\n",
            WIDTH, WIDTH, COLUMNS_HEIGHT, LABEL_WIDTH - 8, COLUMNS_HEIGHT / 2, count);
    for (int i = 0; i < columns; i++) {
        bar one = bars[(gint64)i * (count - 1) / (columns - 1)];
        const void *row = section->get_row(section, one.row);
        g_autofree char *value = om_field_display(field, row);
        int top = pixel(up, MAX(one.value, 0));
        om_html(
            stream,
            "<rect class='%s' x='%d' y='%d' width='%d' height='%d'><title>%s: %s</title></rect>\n",
            one.value < 0 ? "down" : "up", pixel(across, i), top,
            pixel(across, i + 1) - pixel(across, i), pixel(up, MIN(one.value, 0)) - top,
            om_field_text(find_field(section, section->chart.x), row), value);
    }
    om_html(stream,
            "<path class='axis' d='M%d %dH%d'/></svg>\n<p>The highest and the lowest:</p>\n",
            LABEL_WIDTH, pixel(up, 0), WIDTH - VALUE_WIDTH);
}

void om_chart_bars(FILE *stream, const om_section *section)
{
    const om_field *field = find_field(section, section->chart.y);
    OM_VECTOR(bar) bars = {0};
    for (int r = 0; r < section->row_count; r++)
        if (!isnan(value_at(section, field, r)))
            om_vector_push(bars, (bar){r, value_at(section, field, r)});
    om_vector_sort(bars, compare_bars);
    scale axis = {0, 0, LABEL_WIDTH, WIDTH - VALUE_WIDTH};
    widen(&axis, section, field);

    bool is_cut = bars.count > MOST_BARS;
    int count = is_cut ? 2 * MOST_BARS / 3 : bars.count;
    int height = (count + is_cut) * BAR_HEIGHT + 2;
    if (is_cut)
        draw_columns(stream, section, axis, bars.at, bars.count);
    om_html(stream, "<svg role='img' aria-label='%s' width='%d' viewBox='0 0 %d %d'>\n",
            section->heading, WIDTH, WIDTH, height);
    for (int i = 0; i < count; i++) {
        bool is_low = is_cut && i >= count * 3 / 4;
        draw_bar(stream, section, axis, bars.at[is_low ? bars.count - count + i : i],
                 2 + (i + is_low) * BAR_HEIGHT);
    }
    om_html(stream, "<path class='axis' d='M%d 0v%d'/></svg>\n", pixel(axis, 0), height);
    g_free(bars.at);
}

/* Widens the scale to round numbers, and returns the step between them. */
static double round_out(scale *axis)
{
    double span = axis->high > axis->low ? axis->high - axis->low : MAX(fabs(axis->high), 1);
    double step = pow(10, floor(log10(span / 4)));
    step *= span / step > 20 ? 5 : span / step > 8 ? 2 : 1;
    axis->low = step * floor(axis->low / step);
    axis->high = step * (floor(axis->high / step) + 1);
    return step;
}

static void draw_grid(FILE *stream, scale *x, scale *y)
{
    double x_step = round_out(x);
    double y_step = round_out(y);
    for (int i = 0; i <= lround((x->high - x->low) / x_step); i++) {
        double value = x->low + i * x_step;
        om_html(stream,
                "<path class='grid' d='M%d %.0fV%.0f'/><text x='%d' y='%.0f' "
                "text-anchor='middle'>%.9g</text>\n",
                pixel(*x, value), y->from, y->to, pixel(*x, value), y->from + 18, value);
    }
    for (int i = 0; i <= lround((y->high - y->low) / y_step); i++) {
        double value = y->low + i * y_step;
        om_html(stream,
                "<path class='grid' d='M%.0f %dH%.0f'/><text x='%.0f' y='%d' "
                "text-anchor='end'>%.9g</text>\n",
                x->from, pixel(*y, value), x->to, x->from - 8, pixel(*y, value) + 4, value);
    }
}

void om_chart_curve(FILE *stream, const om_section *section)
{
    const om_field *across = find_field(section, section->chart.x);
    const om_field *up = find_field(section, section->chart.y);
    scale x = {INFINITY, -INFINITY, CURVE_LEFT, WIDTH - 2 * CURVE_MARGIN};
    scale y = {INFINITY, -INFINITY, CURVE_HEIGHT - CURVE_BOTTOM, CURVE_MARGIN};
    widen(&x, section, across);
    widen(&y, section, up);
    om_html(stream, "<svg role='img' aria-label='%s' width='%d' viewBox='0 0 %d %d'>\n",
            section->heading, WIDTH, WIDTH, CURVE_HEIGHT);
    draw_grid(stream, &x, &y);
    om_html(stream,
            "<text x='%d' y='%d' text-anchor='middle'>%s</text><text x='%d' y='12'>%s</text>\n",
            WIDTH / 2, CURVE_HEIGHT - 6, om_field_title(across), CURVE_LEFT, om_field_title(up));
    fputs("<polyline class='curve' points='", stream);
    for (int r = 0; r < section->row_count; r++)
        fprintf(stream, "%d,%d ", pixel(x, value_at(section, across, r)),
                pixel(y, value_at(section, up, r)));
    fputs("'/>\n", stream);
    for (int r = 0; r < section->row_count; r++) {
        double x_value = value_at(section, across, r);
        double y_value = value_at(section, up, r);
        om_html(
            stream,
            "<circle class='up' cx='%d' cy='%d' r='4'><title>%.6g at %.6g %s</title></circle>\n",
            pixel(x, x_value), pixel(y, y_value), y_value, x_value, om_field_title(across));
    }
    fputs("</svg>\n", stream);
}
