#include <math.h>

#include "report/html.h"
#include "report/report.h"

typedef struct {
    om_plan_summary summary;
    const char *knows;
    double bar;
} policy_row;

#define POLICY(member, title, kind, formats)                                                       \
    OM_FIELD(policy_row, summary.member, #member, title, kind, formats)

static const om_field POLICY_FIELDS[] = {
    OM_CHOICE_FIELD(policy_row, summary.policy, "policy", OM_IN_ALL, om_policy_names),
    OM_FIELD(policy_row, knows, "knows", NULL, OM_TEXT, OM_IN_VIEWS),
    POLICY(speed, "total speed", OM_REAL, OM_IN_ALL),
    POLICY(ips, NULL, OM_REAL, OM_IN_JSON),
    POLICY(watts, NULL, OM_REAL, OM_IN_ALL),
    POLICY(slowest, NULL, OM_REAL, OM_IN_JSON),
    POLICY(value, NULL, OM_REAL, OM_IN_JSON),
    POLICY(unplaced, NULL, OM_INTEGER, OM_IN_JSON),
    POLICY(predicted_tasks, "predicted tasks", OM_POSITIVE, OM_IN_DOCUMENTS),
    POLICY(gain_over_random, "gain", OM_GAIN, OM_IN_ALL),
    OM_FIELD(policy_row, bar, "bar", "", OM_BAR, OM_IN_TABLE),
    {0},
};

#define APP(member, title, kind) OM_FIELD(om_compare_app, member, #member, title, kind, OM_IN_ALL)
#define GAIN(policy, name)                                                                         \
    OM_FIELD(om_compare_app, gain[policy], "gain_" name, name, OM_GAIN, OM_IN_ALL)

static const om_field APP_FIELDS[] = {
    APP(app, NULL, OM_TEXT),
    APP(tasks, NULL, OM_INTEGER),
    APP(opportunity_factor, "opportunity", OM_SHARE),
    APP(random_speed, "random speed", OM_REAL),
    GAIN(OM_POLICY_MCS, "mcs"),
    GAIN(OM_POLICY_M, "m"),
    GAIN(OM_POLICY_CS, "cs"),
    GAIN(OM_POLICY_C, "c"),
    {0},
};

static const char *const KNOWS[] = {
    [OM_POLICY_MCS] = "machines and co-runners",
    [OM_POLICY_M] = "machines",
    [OM_POLICY_CS] = "co-runners on each machine",
    [OM_POLICY_C] = "co-runners on one machine",
    [OM_POLICY_RANDOM] = "nothing",
};

typedef struct {
    const om_comparison *comparison;
    policy_row policy;
    om_compare_app total;
} compare_view;

static const void *get_policy(const om_section *section, int index)
{
    compare_view *view = section->source;
    const om_plan_summary *policies = view->comparison->policies;
    view->policy = (policy_row){policies[index], KNOWS[index],
                                policies[index].gain_over_random / policies[0].gain_over_random};
    return &view->policy;
}

/* CSV has room for one table, so the totals lead it as a row with no app. */
static const void *get_total_or_app(const om_section *section, int index)
{
    const compare_view *view = section->source;
    return index == 0 ? &view->total : &view->comparison->apps[index - 1];
}

void om_report_comparison(const om_output *output, om_rank *rank, const om_comparison *comparison)
{
    compare_view view = {.comparison = comparison,
                         .total = {NULL, comparison->policies[0].tasks, NAN, NAN, {0}}};
    for (om_policy policy = OM_POLICY_MCS; policy < OM_POLICY_RANDOM; policy++)
        view.total.gain[policy] = comparison->policies[policy].gain_over_random;
    int apps = comparison->app_count;
    om_sections sections = {0};
    om_vector_push(sections, (om_section){"policies", POLICY_FIELDS, OM_IN_DOCUMENTS,
                                          .heading = "Gain over random placement",
                                          .chart = {om_chart_bars, "policy", "gain_over_random"},
                                          OM_MADE_ROWS(get_policy, &view, OM_POLICY_COUNT)});
    om_vector_push(sections,
                   (om_section){"apps", APP_FIELDS, OM_IN_DOCUMENTS, .heading = "Gain for each app",
                                .caption = "In its tasks' mean speed. The chart is for mcs.",
                                .chart = {om_chart_bars, "app", "gain_mcs"},
                                OM_ROWS(comparison->apps, apps)});
    om_vector_push(sections, (om_section){"apps", APP_FIELDS, OM_IN_CSV,
                                          OM_MADE_ROWS(get_total_or_app, &view, apps + 1)});
    om_report_with_rank(output, rank, &sections);
}
