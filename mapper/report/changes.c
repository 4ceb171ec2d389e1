#include "report/report.h"

enum {
    SCREEN_STEPS = 7,
    SCREEN_SLOWER = 3
};

#define SUMMARY(member, title, kind, formats)                                                      \
    OM_FIELD(om_change_summary, member, #member, title, kind, formats)

static const om_field SUMMARY_FIELDS[] = {
    SUMMARY(moves, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(starts, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(stops, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(clock_changes, "clock changes", OM_INTEGER, OM_IN_ALL),
    SUMMARY(slower_tasks, "slower tasks", OM_INTEGER, OM_IN_ALL),
    SUMMARY(value_before, NULL, OM_REAL, OM_IN_JSON),
    SUMMARY(gain, "gain over current", OM_GAIN, OM_IN_ALL),
    {0},
};

#define STEP(member, title, kind) OM_FIELD(om_step, member, #member, title, kind, OM_IN_ALL)

static const om_field STEP_FIELDS[] = {
    OM_CHOICE_FIELD(om_step, action, "action", OM_IN_ALL, om_action_names),
    STEP(job, NULL, OM_TEXT),
    STEP(task, NULL, OM_INDEX),
    STEP(from, NULL, OM_TEXT),
    STEP(to, NULL, OM_TEXT),
    STEP(mhz, "MHz", OM_POSITIVE),
    {0},
};

#define SLOWER(member, title, kind) OM_FIELD(om_slower_job, member, #member, title, kind, OM_IN_ALL)

static const om_field SLOWER_FIELDS[] = {
    SLOWER(job, "gets slower", OM_TEXT),
    SLOWER(tasks, NULL, OM_INTEGER),
    SLOWER(speed_before, "speed before", OM_REAL),
    SLOWER(speed_after, "after", OM_REAL),
    {0},
};

om_section om_report_change_summary(const om_changes *changes)
{
    return (om_section){"changes",
                        SUMMARY_FIELDS,
                        OM_IN_DOCUMENTS,
                        .is_record = true,
                        .heading = "Against the current placement",
                        OM_ROWS(&changes->summary, 1)};
}

void om_report_add_steps(om_sections *sections, const om_output *output, const om_changes *changes)
{
    om_vector_push(*sections, (om_section){"steps", STEP_FIELDS,
                                           output->lists_steps ? OM_IN_ALL : OM_IN_DOCUMENTS,
                                           .heading = "Steps, in order", .noun = "steps",
                                           .screen_rows = SCREEN_STEPS,
                                           OM_ROWS(changes->steps, changes->step_count)});
    om_vector_push(*sections, (om_section){"slower", SLOWER_FIELDS, OM_IN_DOCUMENTS,
                                           .heading = "Who gets slower", .noun = "jobs",
                                           .screen_rows = SCREEN_SLOWER,
                                           OM_ROWS(changes->slower, changes->slower_count)});
}
