/* What the page and its charts share. */
#ifndef OM_REPORT_HTML_H
#define OM_REPORT_HTML_H

#include "report/sheet.h"

/* As printf, with every argument escaped, so that users' names stay text. */
void om_html(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each draws a section as inline SVG. */
void om_chart_bars(FILE *stream, const om_section *section);
void om_chart_curve(FILE *stream, const om_section *section);
void om_chart_heat_maps(FILE *stream, const om_section *section);

/* For labels: at most `length` characters. The caller frees it. */
char *om_chart_shorten(const char *text, long length);

#endif
