#include "report/report.h"

static const om_field FIELDS[] = {{"text", "Notes", OM_TEXT, OM_IN_ALL, 0, NULL}, {0}};

/* The other formats leave notes to standard error. */
om_section om_report_notes(const char *const *notes)
{
    return (om_section){"notes", FIELDS, OM_IN_JSON | OM_IN_HTML,
                        OM_ROWS(notes, (int)g_strv_length((char **)notes))};
}
