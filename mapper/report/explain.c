#include "report/report.h"

enum {
    SCREEN_PLACES = 4,
    SCREEN_OPTIONS = 5,
    SCREEN_CELLS = 8
};

#define JOB(member, title, kind, formats)                                                          \
    OM_FIELD(om_plan_job, member, #member, title, kind, formats)

static const om_field JOB_FIELDS[] = {
    JOB(job, NULL, OM_TEXT, OM_IN_ALL),
    JOB(app, NULL, OM_TEXT, OM_IN_ALL),
    JOB(tasks, NULL, OM_INTEGER, OM_IN_ALL),
    JOB(mean_speed, "mean speed", OM_REAL, OM_IN_ALL),
    JOB(slowest, "slowest task", OM_REAL, OM_IN_ALL),
    JOB(unplaced, NULL, OM_INTEGER, OM_IN_ALL),
    JOB(rule, NULL, OM_TEXT, OM_IN_JSON),
    JOB(reason, NULL, OM_TEXT, OM_IN_JSON),
    {0},
};

static const om_field REASON_FIELDS[] = {
    JOB(reason, "why tasks are unplaced", OM_TEXT, OM_IN_VIEWS), {0}};

#define PLACE(member, title, kind)                                                                 \
    OM_FIELD(om_explain_place, member, #member, title, kind, OM_IN_ALL)

static const om_field PLACE_FIELDS[] = {
    PLACE(nodes, "runs on", OM_TEXT),
    PLACE(tasks, NULL, OM_INTEGER),
    PLACE(machine, NULL, OM_TEXT),
    PLACE(mhz, "MHz", OM_POSITIVE),
    PLACE(speed, NULL, OM_REAL),
    PLACE(beside, NULL, OM_TEXT),
    {0},
};

#define OPTION(member, title, kind, formats)                                                       \
    OM_FIELD(om_explain_option, member, #member, title, kind, formats)

static const om_field OPTION_FIELDS[] = {
    OPTION(machine, "next best on", OM_TEXT, OM_IN_ALL),
    OPTION(solo_speed, "speed alone", OM_REAL, OM_IN_ALL),
    OPTION(slot_price, "slot price", OM_REAL, OM_IN_ALL),
    OPTION(from, NULL, OM_TEXT, OM_IN_ALL),
    OPTION(to, NULL, OM_TEXT, OM_IN_ALL),
    OPTION(displaces, "trading with", OM_TEXT, OM_IN_ALL),
    OPTION(speed, NULL, OM_REAL, OM_IN_ALL),
    OPTION(own_gain, "its gain", OM_REAL, OM_IN_ALL),
    OPTION(cost, "net cost", OM_REAL, OM_IN_ALL),
    OPTION(rule, NULL, OM_TEXT, OM_IN_DATA),
    OPTION(why, NULL, OM_TEXT, OM_IN_DATA | OM_IN_HTML),
    {0},
};

/* One table would be too wide for a screen. */
static const om_field WHY_FIELDS[] = {
    OPTION(machine, "why not on", OM_TEXT, OM_IN_TABLE),
    OPTION(why, "", OM_TEXT, OM_IN_TABLE),
    {0},
};

#define CELL(member, title, kind) OM_FIELD(om_explain_cell, member, #member, title, kind, OM_IN_ALL)

static const om_field CELL_FIELDS[] = {
    CELL(machine, "profile rows for", OM_TEXT),
    CELL(mhz, "MHz", OM_POSITIVE),
    CELL(corunners, "beside", OM_TEXT),
    CELL(rate, NULL, OM_REAL),
    CELL(low, NULL, OM_REAL),
    CELL(high, NULL, OM_REAL),
    OM_CHOICE_FIELD(om_explain_cell, source, "source", OM_IN_JSON, om_origin_names),
    CELL(rows, NULL, OM_INTEGER),
    CELL(spread, NULL, OM_SHARE),
    CELL(line, NULL, OM_POSITIVE),
    CELL(role, "used as", OM_TEXT),
    {0},
};

void om_report_explanation(const om_output *output, const om_explanation *explanation)
{
    const om_section sections[] = {
        {"summary", JOB_FIELDS, OM_IN_DOCUMENTS, .is_record = true, OM_ROWS(&explanation->job, 1)},
        {"reason", REASON_FIELDS, OM_IN_VIEWS,
         OM_ROWS(&explanation->job, explanation->job.unplaced > 0)},
        {"places", PLACE_FIELDS, OM_IN_DOCUMENTS, .heading = "Where it runs", .noun = "places",
         .screen_rows = SCREEN_PLACES, OM_ROWS(explanation->places, explanation->place_count)},
        {"options", OPTION_FIELDS, OM_IN_ALL, .heading = "The next best places",
         .noun = "machine types", .screen_rows = SCREEN_OPTIONS,
         OM_ROWS(explanation->options, explanation->option_count)},
        {"why", WHY_FIELDS, OM_IN_TABLE, .screen_rows = SCREEN_OPTIONS,
         OM_ROWS(explanation->options, explanation->option_count)},
        {"cells", CELL_FIELDS, OM_IN_DOCUMENTS, .heading = "The profile rows behind the numbers",
         .noun = "rows", .screen_rows = SCREEN_CELLS,
         OM_ROWS(explanation->cells, explanation->cell_count)},
    };
    om_sheet_print(output, sections, G_N_ELEMENTS(sections));
}
