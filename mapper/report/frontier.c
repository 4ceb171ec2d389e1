#include "report/html.h"
#include "report/report.h"

#define POINT(member, title, kind, formats)                                                        \
    OM_FIELD(om_frontier_point, member, #member, title, kind, formats)

static const om_field POINT_FIELDS[] = {
    POINT(power_cap_watts, "power cap", OM_REAL, OM_IN_ALL),
    POINT(watts, NULL, OM_REAL, OM_IN_ALL),
    POINT(speed, "total speed", OM_REAL, OM_IN_ALL),
    POINT(bound, NULL, OM_REAL, OM_IN_DATA),
    POINT(gap, NULL, OM_FINE_SHARE, OM_IN_ALL),
    POINT(watts_per_speed, "watts per speed", OM_REAL, OM_IN_ALL),
    {0},
};

#define MACHINE(member, title, kind)                                                               \
    OM_FIELD(om_frontier_machine, member, #member, title, kind, OM_IN_ALL)

static const om_field MACHINE_FIELDS[] = {
    MACHINE(machine, "one more node of", OM_TEXT),
    MACHINE(nodes, "now", OM_INTEGER),
    MACHINE(tasks_added, "adds tasks", OM_INTEGER),
    MACHINE(speed_added, "adds speed", OM_REAL),
    MACHINE(least_added, "at least", OM_REAL),
    MACHINE(most_added, "at most", OM_REAL),
    {0},
};

void om_report_frontier(const om_output *output, const om_frontier *frontier)
{
    const om_section sections[] = {
        om_report_notes(frontier->notes),
        {"points", POINT_FIELDS, OM_IN_ALL, .heading = "Speed against watts",
         .caption = "The fastest plan under each power cap. All place the same number of tasks.",
         .chart = {om_chart_curve, "watts", "speed"},
         OM_ROWS(frontier->points, frontier->point_count)},
        {"machines", MACHINE_FIELDS, OM_IN_DOCUMENTS, .heading = "What one more node would add",
         .caption = "In total speed, with no power cap.",
         .chart = {om_chart_bars, "machine", "speed_added"},
         OM_ROWS(frontier->machines, frontier->machine_count)},
    };
    om_sheet_print(output, sections, G_N_ELEMENTS(sections));
}
