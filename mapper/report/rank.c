#include "report/report.h"

typedef struct {
    om_rank_app app;
    double bar;
    char *best, *worst;
} rank_row;

#define APP(member, title, kind, formats)                                                          \
    OM_FIELD(rank_row, app.member, #member, title, kind, formats)
#define SETTING(which, member, kind)                                                               \
    OM_FIELD(rank_row, app.which.member, #which "_" #member, NULL, kind, OM_IN_DATA)

static const om_field FIELDS[] = {
    APP(app, NULL, OM_TEXT, OM_IN_ALL),
    APP(speedup_factor, "speedup", OM_REAL, OM_IN_ALL),
    APP(opportunity_factor, "opportunity", OM_SHARE, OM_IN_ALL),
    OM_FIELD(rank_row, bar, "bar", "", OM_BAR, OM_IN_TABLE),
    APP(machine_share, "by machine", OM_SHARE, OM_IN_ALL),
    APP(corunner_share, "by co-runner", OM_SHARE, OM_IN_ALL),
    SETTING(best, machine, OM_TEXT),
    SETTING(best, corunners, OM_TEXT),
    SETTING(best, rate, OM_REAL),
    SETTING(worst, machine, OM_TEXT),
    SETTING(worst, corunners, OM_TEXT),
    SETTING(worst, rate, OM_REAL),
    APP(cells, NULL, OM_INTEGER, OM_IN_DATA),
    APP(cannot_run, NULL, OM_INTEGER, OM_IN_DATA),
    {0},
};

/* One table would be too wide for a screen. */
static const om_field SETTING_FIELDS[] = {
    APP(app, NULL, OM_TEXT, OM_IN_TABLE),
    OM_FIELD(rank_row, best, "best", NULL, OM_TEXT, OM_IN_TABLE),
    OM_FIELD(rank_row, worst, "worst", NULL, OM_TEXT, OM_IN_TABLE),
    APP(cannot_run, "cannot run", OM_POSITIVE, OM_IN_TABLE),
    {0},
};

typedef struct {
    const om_rank *rank;
    rank_row row;
} rank_view;

static void describe(char **text, om_rank_setting setting)
{
    g_clear_pointer(text, g_free);
    if (setting.machine)
        *text = g_strconcat(setting.machine, *setting.corunners ? " beside " : " alone",
                            setting.corunners, NULL);
}

static const void *get_app(void *source, int index)
{
    rank_view *view = source;
    rank_row *row = &view->row;
    row->app = view->rank->apps[index];
    row->bar = row->app.opportunity_factor / view->rank->apps[0].opportunity_factor;
    describe(&row->best, row->app.best);
    describe(&row->worst, row->app.worst);
    return row;
}

void om_report_rank(const om_output *output, const om_rank *rank)
{
    rank_view view = {.rank = rank};
    const om_section sections[] = {
        {"apps", NULL, FIELDS, OM_IN_ALL, false, rank->app_count, 0, get_app, &view},
        {"settings", NULL, SETTING_FIELDS, OM_IN_TABLE, false, rank->app_count, 0, get_app, &view},
    };
    om_sheet_print(output, sections, G_N_ELEMENTS(sections));
    g_free(view.row.best);
    g_free(view.row.worst);
}
