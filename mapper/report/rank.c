#include "report/html.h"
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
    OM_FIELD(rank_row, best, "best", NULL, OM_TEXT, OM_IN_HTML),
    OM_FIELD(rank_row, worst, "worst", NULL, OM_TEXT, OM_IN_HTML),
    SETTING(best, machine, OM_TEXT),
    SETTING(best, corunners, OM_TEXT),
    SETTING(best, rate, OM_REAL),
    SETTING(worst, machine, OM_TEXT),
    SETTING(worst, corunners, OM_TEXT),
    SETTING(worst, rate, OM_REAL),
    APP(cells, NULL, OM_INTEGER, OM_IN_DATA),
    APP(cannot_run, NULL, OM_INTEGER, OM_IN_DATA),
    APP(predicted_cells, NULL, OM_INTEGER, OM_IN_DATA),
    SETTING(best, is_predicted, OM_BIT),
    SETTING(worst, is_predicted, OM_BIT),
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
    om_rank *rank;
    rank_row row;
    om_heat_map map;
} rank_view;

static void describe(char **text, om_rank_setting setting)
{
    g_clear_pointer(text, g_free);
    if (setting.machine)
        *text = g_strconcat(setting.machine, *setting.corunners ? " beside " : " alone",
                            setting.corunners, setting.is_predicted ? " (predicted)" : "", NULL);
}

static const void *get_app(const om_section *section, int index)
{
    rank_view *view = section->source;
    rank_row *row = &view->row;
    row->app = view->rank->apps[index];
    row->bar = row->app.opportunity_factor / view->rank->apps[0].opportunity_factor;
    describe(&row->best, row->app.best);
    describe(&row->worst, row->app.worst);
    return row;
}

static const void *get_map(const om_section *section, int index)
{
    rank_view *view = section->source;
    return om_rank_heat_map(view->rank, index, &view->map) ? &view->map : NULL;
}

/* Prints the rank, in `formats`, after the other sections. */
static void print_after(const om_output *output, om_rank *rank, om_sections *sections,
                        unsigned formats)
{
    rank_view view = {.rank = rank};
    int count = view.rank->app_count;
    om_vector_push(
        *sections,
        (om_section){"apps", FIELDS, formats, .heading = "Opportunity factors",
                     .caption =
                         "Each app's share of all the sensitivity to machine type and co-runners.",
                     .chart = {om_chart_bars, "app", "opportunity_factor"},
                     OM_MADE_ROWS(get_app, &view, count)});
    om_vector_push(*sections, (om_section){"settings", SETTING_FIELDS, formats & OM_IN_TABLE,
                                           OM_MADE_ROWS(get_app, &view, count)});
    om_vector_push(*sections,
                   (om_section){"maps", NULL, OM_IN_HTML, .heading = "Co-runners",
                                .caption = "The rate that each row's app loses beside each "
                                           "column's, at the top clock. Both run in "
                                           "the order of opportunity, for up to 200 apps.",
                                .chart.draw = om_chart_heat_maps,
                                OM_MADE_ROWS(get_map, &view, view.rank->machine_count)});
    om_sheet_print(output, sections->at, sections->count);
    g_free(view.row.best);
    g_free(view.row.worst);
}

void om_report_with_rank(const om_output *output, om_rank *rank, om_sections *sections)
{
    if (output->format == OM_FORMAT_HTML)
        print_after(output, rank, sections, OM_IN_HTML);
    else
        om_sheet_print(output, sections->at, sections->count);
    g_free(sections->at);
}

void om_report_rank(const om_output *output, om_rank *rank)
{
    om_sections sections = {0};
    print_after(output, rank, &sections, OM_IN_ALL);
    g_free(sections.at);
}
