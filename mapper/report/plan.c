#include <math.h>
#include <stdlib.h>

#include "base/vector.h"
#include "report/report.h"

enum {
    SCREEN_JOBS = 4,
    SCREEN_GROUPS = 9
};

#define SUMMARY(member, title, kind, formats)                                                      \
    OM_FIELD(om_plan_summary, member, #member, title, kind, formats)
#define SUMMARY_CHOICE(member, names)                                                              \
    {                                                                                              \
#member, NULL, OM_CHOICE, OM_IN_ALL, offsetof(om_plan_summary, member), names              \
    }

/* A table shows these three to a line. */
static const om_field SUMMARY_FIELDS[] = {
    SUMMARY_CHOICE(status, om_status_names),
    SUMMARY_CHOICE(objective, om_objective_names),
    SUMMARY_CHOICE(policy, om_policy_names),
    SUMMARY(value, "objective's value", OM_REAL, OM_IN_ALL),
    SUMMARY(bound, "proven bound", OM_REAL, OM_IN_ALL),
    SUMMARY(gap, NULL, OM_SHARE, OM_IN_ALL),
    SUMMARY(speed, "total speed", OM_REAL, OM_IN_ALL),
    SUMMARY(ips, NULL, OM_REAL, OM_IN_JSON),
    SUMMARY(watts, NULL, OM_REAL, OM_IN_ALL),
    SUMMARY(slowest, NULL, OM_REAL, OM_IN_JSON),
    SUMMARY(gain_over_random, "gain over random", OM_GAIN, OM_IN_ALL),
    SUMMARY(tasks, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(unplaced, NULL, OM_INTEGER, OM_IN_ALL),
    SUMMARY(assumed_tasks, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(nodes, NULL, OM_INTEGER, OM_IN_JSON),
    SUMMARY(nodes_used, "nodes in use", OM_INTEGER, OM_IN_ALL),
    SUMMARY(solve_seconds, NULL, OM_REAL, OM_IN_JSON),
    {0},
};

#define JOB(member, title, kind) OM_FIELD(om_plan_job, member, #member, title, kind, OM_IN_ALL)

static const om_field JOB_FIELDS[] = {
    JOB(job, "slowest jobs", OM_TEXT),
    JOB(app, NULL, OM_TEXT),
    JOB(tasks, NULL, OM_INTEGER),
    OM_FIELD(om_plan_job, unplaced, "unplaced", NULL, OM_INTEGER, OM_IN_JSON),
    JOB(mean_speed, "mean speed", OM_REAL),
    JOB(slowest, "slowest task", OM_REAL),
    OM_FIELD(om_plan_job, reason, "reason", NULL, OM_TEXT, OM_IN_JSON),
    {0},
};

static const om_field UNPLACED_FIELDS[] = {
    JOB(job, "unplaced", OM_TEXT),
    OM_FIELD(om_plan_job, unplaced, "tasks", NULL, OM_INTEGER, OM_IN_ALL),
    JOB(reason, NULL, OM_TEXT),
    {0},
};

#define TASK(member, kind) OM_FIELD(om_plan_task, member, #member, NULL, kind, OM_IN_CSV)

static const om_field TASK_FIELDS[] = {
    TASK(job, OM_TEXT),     TASK(task, OM_INTEGER), TASK(node, OM_TEXT),
    TASK(mhz, OM_POSITIVE), TASK(speed, OM_REAL),   {0},
};

#define MEMBER(member, kind) OM_FIELD(om_plan_member, member, #member, NULL, kind, OM_IN_JSON)

static const om_field MEMBER_FIELDS[] = {
    MEMBER(job, OM_TEXT),
    MEMBER(tasks, OM_INTEGER),
    MEMBER(speed, OM_REAL),
    {0},
};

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
    OM_FIELD(group_row, mix, "mix", "each runs", OM_TEXT, OM_IN_TABLE),
    {"mix", NULL, OM_LIST, OM_IN_JSON, offsetof(group_row, group.members), &MEMBERS},
    {0},
};

static const om_field NOTE_FIELDS[] = {{"text", NULL, OM_TEXT, OM_IN_JSON, 0, NULL}, {0}};

typedef struct {
    int job;
    double speed;
} ranked_job;

typedef struct {
    om_plan *plan;
    om_format format;
    OM_VECTOR(ranked_job) slowest;
    om_ints unplaced;
    GString *mix;
    union {
        om_plan_job job;
        om_plan_task task;
        group_row group;
    } row;
} plan_view;

static const void *job_row(plan_view *view, int job)
{
    view->row.job = om_plan_get_job(view->plan, job);
    return &view->row;
}

static const void *get_job(void *source, int index)
{
    return job_row(source, index);
}

static const void *get_slowest(void *source, int index)
{
    return job_row(source, ((plan_view *)source)->slowest.at[index].job);
}

static const void *get_unplaced(void *source, int index)
{
    return job_row(source, ((plan_view *)source)->unplaced.at[index]);
}

static const void *get_task(void *source, int index)
{
    plan_view *view = source;
    view->row.task = om_plan_get_task(view->plan, index);
    return &view->row;
}

static const void *get_note(void *source, int index)
{
    return om_plan_notes(((plan_view *)source)->plan) + index;
}

static const void *get_group(void *source, int index)
{
    plan_view *view = source;
    om_plan_group group = om_plan_get_group(view->plan, index);
    g_string_assign(view->mix, group.member_count ? "" : "(nothing)");
    for (int i = 0; i < group.member_count && view->format == OM_FORMAT_TABLE; i++) {
        g_string_append(view->mix, i ? " + " : "");
        if (group.members[i].tasks > 1)
            g_string_append_printf(view->mix, "%d×", group.members[i].tasks);
        g_string_append(view->mix, group.members[i].job);
    }
    view->row.group = (group_row){group, view->mix->str};
    return &view->row;
}

static int compare_jobs(const void *a, const void *b)
{
    const ranked_job *x = a;
    const ranked_job *y = b;
    return x->speed != y->speed ? OM_COMPARE(x->speed, y->speed) : OM_COMPARE(x->job, y->job);
}

static void sort_jobs(plan_view *view)
{
    for (int j = 0; j < om_plan_job_count(view->plan); j++) {
        om_plan_job job = om_plan_get_job(view->plan, j);
        if (job.unplaced > 0)
            om_vector_push(view->unplaced, j);
        if (job.unplaced < job.tasks && view->format == OM_FORMAT_TABLE)
            om_vector_push(view->slowest, (ranked_job){j, job.mean_speed});
    }
    om_vector_sort(view->slowest, compare_jobs);
}

void om_report_plan(const om_output *output, om_plan *plan)
{
    plan_view view = {.plan = plan, .format = output->format, .mix = g_string_new(NULL)};
    om_plan_summary summary = *om_plan_get_summary(plan);
    int groups = output->format == OM_FORMAT_CSV ? 0 : om_plan_group_count(plan);
    int notes = (int)g_strv_length((char **)om_plan_notes(plan));
    sort_jobs(&view);
    int screen_groups = SCREEN_GROUPS - (view.unplaced.count > 0 ? SCREEN_JOBS + 2 : 0);

    const om_section sections[] = {
        {"summary", NULL, SUMMARY_FIELDS, OM_IN_TABLE | OM_IN_JSON, true, 1, 0, om_sheet_only_row,
         &summary},
        {"notes", NULL, NOTE_FIELDS, OM_IN_JSON, false, notes, 0, get_note, &view},
        {"unplaced", "jobs", UNPLACED_FIELDS, OM_IN_TABLE | OM_IN_JSON, false, view.unplaced.count,
         SCREEN_JOBS - 1, get_unplaced, &view},
        {"slowest", NULL, JOB_FIELDS, OM_IN_TABLE, false, view.slowest.count, SCREEN_JOBS,
         get_slowest, &view},
        {"jobs", NULL, JOB_FIELDS, OM_IN_JSON, false, om_plan_job_count(plan), 0, get_job, &view},
        {"groups", "groups", GROUP_FIELDS, OM_IN_TABLE | OM_IN_JSON, false, groups, screen_groups,
         get_group, &view},
        {"tasks", NULL, TASK_FIELDS, OM_IN_CSV, false, summary.tasks, 0, get_task, &view},
    };
    om_sheet_print(output, sections, G_N_ELEMENTS(sections));
    g_free(view.slowest.at);
    g_free(view.unplaced.at);
    g_string_free(view.mix, TRUE);
}
