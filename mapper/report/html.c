/* One self-contained page: no scripts, and nothing to fetch. */
#include "report/html.h"

enum {
    MOST_ROWS = 1000,
    MOST_OPEN_ROWS = 15
};

static const char STYLE[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2330;max-width:62rem;margin:2rem "
    "auto;padding:0 1rem}\n"
    "h1{font-size:1.6rem}h2{font-size:1.15rem;margin:2.2rem 0 .3rem}h3{font-size:1rem;margin:1rem "
    "0 0}\n"
    "p,dt,summary,th{color:#566074}p{margin:.2rem 0 .7rem}summary{cursor:pointer}\n"
    "dl{display:grid;grid-template-columns:repeat(3,1fr);gap:.6rem}\n"
    "dl div{background:#f3f5f9;border-radius:6px;padding:.5rem .8rem}\n"
    "dt{font-size:.85rem}dd{margin:0;font-size:1.2rem;overflow-wrap:anywhere}\n"
    "table{margin-top:.8rem;border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.2rem .7rem;text-align:right;border-bottom:1px solid "
    "#e2e6ee;vertical-align:top}\n"
    "th{font-weight:500}.text{text-align:left;overflow-wrap:anywhere}\n"
    "svg{display:block;max-width:100%;height:auto;font-size:12px;margin:.4rem 0}\n"
    "svg text{fill:#1c2330}.grid{stroke:#e2e6ee}.axis{stroke:#566074}\n"
    ".up{fill:#2f6fd0}.down{fill:#d9772b}.curve{fill:none;stroke:#2f6fd0;stroke-width:2}\n"
    ".maps{display:flex;flex-wrap:wrap;gap:0 1.5rem}.maps div{max-width:100%}\n";

void om_html(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    fputs(text, stream);
}

static void print_record(FILE *stream, const om_section *section)
{
    const void *row = section->get_row(section, 0);
    fputs("<dl>\n", stream);
    for (const om_field *field = section->fields; field->formats; field++) {
        g_autofree char *value = field->formats & OM_IN_HTML ? om_field_display(field, row) : NULL;
        if (value)
            om_html(stream, "<div><dt>%s</dt><dd>%s</dd></div>\n", om_field_title(field), value);
    }
    fputs("</dl>\n", stream);
}

static void print_table(FILE *stream, const om_section *section)
{
    int row_count = MIN(section->row_count, MOST_ROWS);
    g_autoptr(GPtrArray) fields = om_section_shown_fields(section, OM_IN_HTML, row_count);
    bool is_folded =
        row_count > MOST_OPEN_ROWS && (section->chart.draw || row_count > 4 * MOST_OPEN_ROWS);
    if (is_folded)
        om_html(stream, "<details><summary>The table of %d rows</summary>\n", row_count);
    fputs("<table>\n", stream);
    for (int r = -1; r < row_count; r++) {
        const void *row = r < 0 ? NULL : section->get_row(section, r);
        const char *tag = row ? "td" : "th";
        fputs("<tr>", stream);
        for (guint f = 0; f < fields->len; f++) {
            const om_field *field = fields->pdata[f];
            g_autofree char *text =
                row ? om_field_display(field, row) : g_strdup(om_field_title(field));
            fprintf(stream, "<%s%s>", tag, om_field_is_text(field) ? " class=text" : "");
            om_html(stream, "%s</%s>", text, tag);
        }
        fputs("</tr>\n", stream);
    }
    fputs("</table>\n", stream);
    if (row_count < section->row_count)
        om_html(stream, "<p>%d more are left out; the JSON format has them all.</p>\n",
                section->row_count - row_count);
    if (is_folded)
        fputs("</details>\n", stream);
}

void om_sheet_print_html(const om_output *output, const om_section *sections, int count)
{
    FILE *stream = output->stream;
    om_html(stream,
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
            "<meta name=viewport content=\"width=device-width\">\n"
            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>%s</title>\n",
            output->title);
    fprintf(stream, "<style>\n%s</style>\n", STYLE);
    om_html(stream, "<h1>%s</h1>\n", output->title);
    for (const om_section *section = sections; section < sections + count; section++) {
        if (!(section->formats & OM_IN_HTML) || (!section->is_record && section->row_count == 0))
            continue;
        if (section->heading)
            om_html(stream, "<h2>%s</h2>\n", section->heading);
        if (section->caption)
            om_html(stream, "<p>%s</p>\n", section->caption);
        if (section->chart.draw)
            section->chart.draw(stream, section);
        if (section->fields)
            (section->is_record ? print_record : print_table)(stream, section);
    }
    fputs("</html>\n", stream);
}
