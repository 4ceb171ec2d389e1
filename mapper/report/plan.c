#include "base/words.h"
#include "report/html.h"
#include "report/report.h"

enum {
    SCREEN_JOBS = 4,
    SCREEN_GROUPS = 9
};

#define SUMMARY(member, title, kind, formats)                                                      \
    OM_FIELD(om_plan_summary, member, #member, title, kind, formats)
#define SUMMARY_CHOICE(member, names)                                                              \
    OM_CHOICE_FIELD(om_plan_summary, member, #member, OM_IN_ALL, names)

/* A table shows these three to a line. */
static const om_field SUMMARY_FIELDS[] = {
    SUMMARY_CHOICE(status, om_status_names),
    SUMMARY_CHOICE(objective, om_objective_names),
    SUMMARY_CHOICE(policy, om_policy_names),
    SUMMARY(value, "objective's value", OM_REAL, OM_IN_ALL),
    SUMMARY(bound, "proven bound", OM_REAL, OM_IN_ALL),
    SUMMARY(gap, NULL, OM_FINE_SHARE, OM_IN_ALL),
    SUMMARY(speed, "total speed", OM_REAL, OM_IN_ALL),
    SUMMARY(ips, NULL, OM_REAL, OM_IN_JSON),
    SUMMARY(watts, NULL, OM_REAL, OM_IN_ALL),
    SUMMARY(slowest, NULL, OM_REAL, OM_IN_JSON),
    SUMMARY(gain_over_random, "gain over random", OM_GAIN, OM_IN_ALL),
    SUMMARY(tasks, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(unplaced, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(assumed_tasks, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(predicted_tasks, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(predicted_watts_nodes, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(nodes, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(nodes_used, "nodes in use", OM_INTEGER, OM_IN_ALL),
    SUMMARY(solve_seconds, NULL, OM_REAL, OM_IN_JSON),
    {0},
};

static const om_field CHECKED_FIELDS[] = {
    SUMMARY_CHOICE(status, om_status_names),
    SUMMARY_CHOICE(objective, om_objective_names),
    SUMMARY(value, "objective's value", OM_REAL, OM_IN_ALL),
    SUMMARY(speed, "total speed", OM_REAL, OM_IN_ALL),
    SUMMARY(ips, NULL, OM_REAL, OM_IN_JSON),
    SUMMARY(watts, NULL, OM_REAL, OM_IN_ALL),
    SUMMARY(slowest, "slowest task", OM_REAL, OM_IN_ALL),
    SUMMARY(tasks, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(unplaced, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(assumed_tasks, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(predicted_tasks, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(predicted_watts_nodes, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(nodes, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(nodes_used, "nodes in use", OM_INTEGER, OM_IN_ALL),
    {0},
};

#define VIOLATION(member, title) OM_FIELD(om_violation, member, #member, title, OM_TEXT, OM_IN_ALL)

static const om_field VIOLATION_FIELDS[] = {
    VIOLATION(rule, "broken rule"),
    VIOLATION(nodes, NULL),
    VIOLATION(job, NULL),
    VIOLATION(text, "how"),
    {0},
};

#define JOB(member, title, kind, formats)                                                          \
    OM_FIELD(om_plan_job, member, #member, title, kind, formats)

static const om_field JOB_FIELDS[] = {
    JOB(job, "slowest jobs", OM_TEXT, OM_IN_ALL),
    JOB(app, NULL, OM_TEXT, OM_IN_ALL),
    JOB(tasks, NULL, OM_INTEGER, OM_IN_ALL),
    JOB(unplaced, NULL, OM_INTEGER, OM_IN_JSON),
    JOB(mean_speed, "mean speed", OM_REAL, OM_IN_ALL),
    JOB(slowest, "slowest task", OM_REAL, OM_IN_ALL),
    JOB(reason, NULL, OM_TEXT, OM_IN_JSON),
    {0},
};

static const om_field UNPLACED_FIELDS[] = {
    JOB(job, "unplaced", OM_TEXT, OM_IN_ALL),
    OM_FIELD(om_plan_job, unplaced, "tasks", NULL, OM_INTEGER, OM_IN_ALL),
    JOB(rule, NULL, OM_TEXT, OM_IN_JSON),
    JOB(reason, NULL, OM_TEXT, OM_IN_ALL),
    {0},
};

#define APP(member, title, kind) OM_FIELD(om_plan_app, member, #member, title, kind, OM_IN_ALL)

static const om_field APP_FIELDS[] = {
    APP(app, NULL, OM_TEXT),
    APP(tasks, NULL, OM_INTEGER),
    APP(mean_speed, "mean speed", OM_REAL),
    APP(random_speed, "random speed", OM_REAL),
    APP(gain, NULL, OM_GAIN),
    {0},
};

typedef struct {
    om_plan_task task;
    const char *pinned;
} task_row;

#define TASK(member, kind) OM_FIELD(task_row, task.member, #member, NULL, kind, OM_IN_CSV)
#define TASK_COLUMNS                                                                               \
    TASK(job, OM_TEXT), TASK(task, OM_INTEGER), TASK(node, OM_TEXT), TASK(mhz, OM_POSITIVE),       \
        TASK(speed, OM_REAL)

static const om_field TASK_FIELDS[] = {TASK_COLUMNS, {0}};

/* Pins are written back, so that they last when the plan is fed back. */
static const om_field PINNED_TASK_FIELDS[] = {
    TASK_COLUMNS, OM_FIELD(task_row, pinned, "pinned", NULL, OM_TEXT, OM_IN_CSV), {0}};

#define MEMBER(member, kind) OM_FIELD(om_plan_member, member, #member, NULL, kind, OM_IN_JSON)

static const om_field MEMBER_FIELDS[] = {
    MEMBER(job, OM_TEXT), MEMBER(tasks, OM_INTEGER), MEMBER(speed, OM_REAL), {0}};

typedef struct {
    om_plan_group group;
    const char *mix;
} group_row;

#define GROUP(member, title, kind)                                                                 \
    OM_FIELD(group_row, group.member, #member, title, kind, OM_IN_ALL)

static const om_list MEMBERS = {MEMBER_FIELDS, sizeof(om_plan_member),
                                offsetof(group_row, group.member_count)};

static const om_field GROUP_FIELDS[] = {
    GROUP(nodes, NULL, OM_TEXT),
    GROUP(node_count, "count", OM_INTEGER),
    GROUP(machine, NULL, OM_TEXT),
    GROUP(mhz, "MHz", OM_POSITIVE),
    GROUP(watts, "W each", OM_REAL),
    OM_FIELD(group_row, mix, "mix", "each runs", OM_TEXT, OM_IN_VIEWS),
    {"mix", NULL, OM_LIST, OM_IN_JSON, offsetof(group_row, group.members), &MEMBERS},
    {0},
};

typedef struct {
    int job;
    double speed;
} ranked_job;

typedef struct {
    om_plan *plan;
    OM_VECTOR(ranked_job) slowest;
    om_ints unplaced;
    union {
        om_plan_job job;
        om_plan_app app;
        task_row task;
        group_row group;
    } row;
    GString *mix; /* NULL unless the format is for people */
} plan_view;

static const void *get_job(const om_section *section, int index)
{
    plan_view *view = section->source;
    view->row.job = om_plan_get_job(view->plan, index);
    return &view->row;
}

static const void *get_slowest(const om_section *section, int index)
{
    return get_job(section, ((plan_view *)section->source)->slowest.at[index].job);
}

static const void *get_unplaced(const om_section *section, int index)
{
    return get_job(section, ((plan_view *)section->source)->unplaced.at[index]);
}

static const void *get_app(const om_section *section, int index)
{
    plan_view *view = section->source;
    view->row.app = om_plan_get_app(view->plan, index);
    return &view->row;
}

static const void *get_task(const om_section *section, int index)
{
    plan_view *view = section->source;
    view->row.task.task = om_plan_get_task(view->plan, index);
    view->row.task.pinned = view->row.task.task.pinned ? "yes" : NULL;
    return &view->row;
}

static const void *get_group(const om_section *section, int index)
{
    plan_view *view = section->source;
    om_plan_group group = view->row.group.group = om_plan_get_group(view->plan, index);
    if (!view->mix)
        return &view->row;
    g_string_assign(view->mix, group.member_count > 0 ? ""
                               : group.is_down        ? "(down)"
                                                      : "(nothing)");
    for (int i = 0; i < group.member_count; i++)
        om_words_add_tasks(view->mix, group.members[i].job, group.members[i].tasks);
    view->row.group.mix = view->mix->str;
    return &view->row;
}

static int compare_jobs(const void *a, const void *b)
{
    const ranked_job *x = a;
    const ranked_job *y = b;
    return x->speed != y->speed ? OM_COMPARE(x->speed, y->speed) : OM_COMPARE(x->job, y->job);
}

static plan_view view_new(const om_output *output, om_plan *plan)
{
    plan_view view = {.plan = plan,
                      .mix = 1U << output->format & OM_IN_VIEWS ? g_string_new(NULL) : NULL};
    for (int j = 0; j < om_plan_job_count(plan); j++) {
        om_plan_job job = om_plan_get_job(plan, j);
        if (job.unplaced > 0)
            om_vector_push(view.unplaced, j);
        if (job.unplaced < job.tasks && view.mix)
            om_vector_push(view.slowest, (ranked_job){j, job.mean_speed});
    }
    om_vector_sort(view.slowest, compare_jobs);
    return view;
}

static void view_clear(plan_view *view)
{
    g_free(view->slowest.at);
    g_free(view->unplaced.at);
    if (view->mix)
        g_string_free(view->mix, TRUE);
}

static void add_head(om_sections *sections, const om_plan *plan, const om_field *summary_fields)
{
    om_vector_push(*sections,
                   (om_section){"summary", summary_fields, OM_IN_DOCUMENTS, .is_record = true,
                                OM_ROWS(om_plan_get_summary(plan), 1)});
    if (om_plan_changes(plan))
        om_vector_push(*sections, om_report_change_summary(om_plan_changes(plan)));
    om_vector_push(*sections, om_report_notes(om_plan_notes(plan)));
}

static void add_jobs(om_sections *sections, plan_view *view, unsigned slowest_formats)
{
    om_vector_push(*sections, (om_section){"slowest", JOB_FIELDS, slowest_formats,
                                           .heading = "Jobs", .screen_rows = SCREEN_JOBS,
                                           OM_MADE_ROWS(get_slowest, view, view->slowest.count)});
    om_vector_push(*sections,
                   (om_section){"jobs", JOB_FIELDS, OM_IN_JSON,
                                OM_MADE_ROWS(get_job, view, om_plan_job_count(view->plan))});
}

void om_report_plan(const om_output *output, om_rank *rank, om_plan *plan)
{
    plan_view view = view_new(output, plan);
    const om_changes *changes = om_plan_changes(plan);
    /* On a screen, the steps take the place of the plan that they lead to. */
    unsigned views =
        changes && changes->step_count > 0 && !output->show_all ? OM_IN_HTML : OM_IN_VIEWS;
    int screen_groups =
        MAX(2, SCREEN_GROUPS - (view.unplaced.count > 0 ? SCREEN_JOBS + 2 : 0) - (changes ? 3 : 0));
    om_sections sections = {0};
    add_head(&sections, plan, SUMMARY_FIELDS);
    om_vector_push(sections, (om_section){"unplaced", UNPLACED_FIELDS, OM_IN_DOCUMENTS,
                                          .heading = "Unplaced tasks", .noun = "jobs",
                                          .screen_rows = SCREEN_JOBS - 1,
                                          OM_MADE_ROWS(get_unplaced, &view, view.unplaced.count)});
    if (changes)
        om_report_add_steps(&sections, output, changes);
    om_vector_push(sections,
                   (om_section){"apps", APP_FIELDS, OM_IN_JSON | OM_IN_HTML,
                                .heading = "Gain for each app",
                                .caption = "In its tasks' mean speed, over random placement.",
                                .chart = {om_chart_bars, "app", "gain"},
                                OM_MADE_ROWS(get_app, &view, om_plan_app_count(plan))});
    add_jobs(&sections, &view, views);
    if (output->format != OM_FORMAT_CSV)
        om_vector_push(sections,
                       (om_section){"groups", GROUP_FIELDS, views | OM_IN_JSON, .heading = "Nodes",
                                    .noun = "groups", .screen_rows = screen_groups,
                                    OM_MADE_ROWS(get_group, &view, om_plan_group_count(plan))});
    if (!output->lists_steps)
        om_vector_push(
            sections,
            (om_section){"tasks", om_plan_has_pins(plan) ? PINNED_TASK_FIELDS : TASK_FIELDS,
                         OM_IN_CSV,
                         OM_MADE_ROWS(get_task, &view, om_plan_get_summary(plan)->tasks)});
    om_report_with_rank(output, rank, &sections);
    view_clear(&view);
}

void om_report_check(const om_output *output, om_plan *plan)
{
    plan_view view = view_new(output, plan);
    int count = 0;
    const om_violation *violations = om_plan_violations(plan, &count);
    om_sections sections = {0};
    add_head(&sections, plan, CHECKED_FIELDS);
    om_vector_push(sections, (om_section){"violations", VIOLATION_FIELDS, OM_IN_ALL,
                                          .heading = "Broken rules", OM_ROWS(violations, count)});
    add_jobs(&sections, &view, OM_IN_VIEWS);
    om_sheet_print(output, sections.at, sections.count);
    g_free(sections.at);
    view_clear(&view);
}
