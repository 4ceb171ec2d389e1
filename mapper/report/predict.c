#include "report/report.h"

enum {
    SCREEN_QUERIES = 40
};

#define QUERY(member, title, kind)                                                                 \
    OM_FIELD(om_answered_query, query.member, #member, title, kind, OM_IN_ALL)
#define NUMBER(member, key, formats)                                                               \
    OM_FIELD(om_answered_query, member, key, NULL, OM_REAL, formats)

static const om_field QUERY_FIELDS[] = {
    QUERY(app, NULL, OM_TEXT),
    QUERY(machine, NULL, OM_TEXT),
    QUERY(mhz, "MHz", OM_POSITIVE),
    QUERY(corunners, "beside", OM_TEXT),
    NUMBER(rate.value, "rate", OM_IN_ALL),
    NUMBER(rate.low, "low", OM_IN_ALL),
    NUMBER(rate.high, "high", OM_IN_ALL),
    OM_CHOICE_FIELD(om_answered_query, rate.source, "source", OM_IN_ALL, om_origin_names),
    NUMBER(watts.value, "watts", OM_IN_DATA),
    NUMBER(watts.low, "watts_low", OM_IN_DATA),
    NUMBER(watts.high, "watts_high", OM_IN_DATA),
    OM_CHOICE_FIELD(om_answered_query, watts.source, "watts_source", OM_IN_DATA, om_origin_names),
    {0},
};

#define COUNT(member) OM_FIELD(om_prediction, member, #member, NULL, OM_INTEGER, OM_IN_ALL)

static const om_field COUNT_FIELDS[] = {COUNT(measured), COUNT(predicted), COUNT(unknown), {0}};

void om_report_prediction(const om_output *output, const om_prediction *prediction)
{
    const om_section sections[] = {
        {"summary", COUNT_FIELDS, OM_IN_DOCUMENTS, .is_record = true, OM_ROWS(prediction, 1)},
        {"rows", QUERY_FIELDS, OM_IN_ALL, .heading = "Rates, with 90% intervals", .noun = "queries",
         .screen_rows = SCREEN_QUERIES, OM_ROWS(prediction->rows, prediction->row_count)},
    };
    om_sheet_print(output, sections, G_N_ELEMENTS(sections));
}

#define KIND(member, title, kind, formats)                                                         \
    OM_FIELD(om_validation_row, member, #member, title, kind, formats)

static const om_field KIND_FIELDS[] = {
    KIND(kind, "hidden", OM_TEXT, OM_IN_ALL),
    KIND(cells, NULL, OM_INTEGER, OM_IN_ALL),
    KIND(mean_error, "mean error", OM_SHARE, OM_IN_ALL),
    KIND(median_error, "median", OM_SHARE, OM_IN_ALL),
    KIND(coverage, "in interval", OM_SHARE, OM_IN_ALL),
    KIND(median_width, "its reach", OM_SHARE, OM_IN_ALL),
    KIND(unknown, NULL, OM_INTEGER, OM_IN_ALL),
    KIND(kept_apart, "kept apart", OM_INTEGER, OM_IN_ALL),
    KIND(zeros, NULL, OM_INTEGER, OM_IN_ALL),
    KIND(missed_zeros, "missed", OM_INTEGER, OM_IN_ALL),
    {0},
};

static const om_field ROUND_FIELDS[] = {
    OM_FIELD(om_validation, rounds, "rounds", "tenths hidden in turn", OM_INTEGER, OM_IN_ALL), {0}};

void om_report_validation(const om_output *output, const om_validation *validation)
{
    const om_section sections[] = {
        {"summary", ROUND_FIELDS, OM_IN_DOCUMENTS, .is_record = true, OM_ROWS(validation, 1)},
        {"kinds", KIND_FIELDS, OM_IN_ALL, .heading = "Error on hidden cells",
         OM_ROWS(validation->rows, validation->row_count)},
    };
    om_sheet_print(output, sections, G_N_ELEMENTS(sections));
}
