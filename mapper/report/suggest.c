#include "report/report.h"

#define QUERY(member, title, kind)                                                                 \
    OM_FIELD(om_suggestion, query.member, #member, title, kind, OM_IN_ALL)
#define OWN(member, title, kind) OM_FIELD(om_suggestion, member, #member, title, kind, OM_IN_ALL)
#define RATE(member, key) OM_FIELD(om_suggestion, rate.member, key, NULL, OM_REAL, OM_IN_DATA)

/* The rates are not called `rate`, so that the CSV cannot be taken for a profiles table. */
static const om_field FIELDS[] = {
    QUERY(app, "measure", OM_TEXT),
    QUERY(machine, "on", OM_TEXT),
    QUERY(mhz, "MHz", OM_POSITIVE),
    QUERY(corunners, "beside", OM_TEXT),
    OWN(stake, "speed at stake", OM_REAL),
    OWN(plans, "in plans", OM_SHARE),
    RATE(value, "expected"),
    RATE(low, "low"),
    RATE(high, "high"),
    OWN(why, NULL, OM_TEXT),
    {0},
};

void om_report_suggestions(const om_output *output, const om_suggestions *suggestions)
{
    const om_section sections[] = {
        om_report_notes(suggestions->notes),
        {"suggestions", FIELDS, OM_IN_ALL, .heading = "What to measure next",
         OM_ROWS(suggestions->rows, suggestions->row_count)},
    };
    om_sheet_print(output, sections, G_N_ELEMENTS(sections));
}
