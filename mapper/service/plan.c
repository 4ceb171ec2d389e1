/* The call Plan, as far as solving. */
#include "place/settings.h"
#include "service/calls.h"
#include "service/fields.h"
#include "service/plan_pages.h"
#include "service/rows.h"

/* Of the time to the deadline. The rest is for checking the plan and sending it. */
static const double SHARE_FOR_SOLVING = 0.8;

enum {
    MACHINES,
    NODES,
    JOBS,
    CURRENT,
    TABLE_COUNT
};

typedef struct {
    om_plan_settings settings;
    om_grid grids[TABLE_COUNT];
    om_source tables[TABLE_COUNT];
    om_input *input;
    om_plan *plan;
    om_plan_pages pages;
} planning;

static void clear_planning(void *context)
{
    planning *state = context;
    for (int table = 0; table < TABLE_COUNT; table++)
        om_grid_clear(&state->grids[table]);
    om_plan_pages_clear(&state->pages);
    om_plan_free(state->plan);
    om_input_free(state->input);
}

static bool send_page(om_errand *errand)
{
    if (om_plan_pages_send(&((planning *)errand->state)->pages, errand))
        om_errand_then(errand, OM_READERS, send_page);
    return true;
}

static bool solve(om_errand *errand)
{
    const Oppmap__V1__PlanRequest *request = errand->request;
    planning *state = errand->state;
    const om_source *tables = state->tables;
    state->input = om_store_input(errand->service->store,
                                  (om_sources){.machines = tables[MACHINES],
                                               .nodes = tables[NODES],
                                               .jobs = tables[JOBS],
                                               .current = tables[CURRENT]},
                                  &errand->error);
    if (!state->input)
        return false;
    om_plan_settings *settings = &state->settings;
    settings->time_limit_seconds =
        CLAMP(SHARE_FOR_SOLVING * (errand->deadline_seconds - om_clock_seconds()), 0,
              settings->time_limit_seconds);
    settings->cancelled = om_errand_is_cancelled;
    settings->context = errand;
    state->plan = om_plan_solve(state->input, settings, &errand->error);
    if (!state->plan)
        return false;
    om_plan_pages_init(&state->pages, state->input, state->plan, request->include_tasks);
    return send_page(errand);
}

static bool take_reported_tables(om_errand *errand)
{
    const Oppmap__V1__PlanRequest *request = errand->request;
    planning *state = errand->state;
    om_placer *placer = errand->service->placer;
    om_placer_advance(placer, om_clock_seconds());
    const struct {
        bool is_wanted;
        const char *name;
        void (*list)(const om_placer *placer, om_grid *grid);
    } reported[TABLE_COUNT] = {
        [NODES] = {!state->tables[NODES].path, "the reported nodes", om_placer_list_nodes},
        [JOBS] = {!state->tables[JOBS].path, "the reported jobs", om_placer_list_jobs},
        [CURRENT] = {request->from_running, "the running tasks", om_placer_list_tasks},
    };
    if (reported[NODES].is_wanted && om_placer_get_totals(placer).nodes == 0)
        return om_fail(&errand->error, OM_ERROR_INPUT,
                       "nodes: none are given, and none have been reported");
    for (int table = 0; table < TABLE_COUNT; table++) {
        if (!reported[table].is_wanted)
            continue;
        reported[table].list(placer, &state->grids[table]);
        state->tables[table] = (om_source){reported[table].name, .grid = &state->grids[table]};
    }
    om_errand_then(errand, OM_SOLVERS, solve);
    return true;
}

static bool take_given_tables(const Oppmap__V1__PlanRequest *request, planning *state,
                              om_error *error)
{
    const Oppmap__V1__TableFiles none = OPPMAP__V1__TABLE_FILES__INIT;
    const Oppmap__V1__TableFiles *files = request->files ? request->files : &none;
    const struct {
        const char *list_name, *file_name;
        const void *rows;
        size_t count;
        const Oppmap__V1__TableFile *file;
    } given[TABLE_COUNT] = {
        {"machines[]", "files.machines", request->machines, request->n_machines, files->machines},
        {"nodes[]", "files.nodes", request->nodes, request->n_nodes, files->nodes},
        {"jobs[]", "files.jobs", request->jobs, request->n_jobs, files->jobs},
        {"current[]", "files.current", request->current, request->n_current, files->current},
    };
    for (int table = 0; table < TABLE_COUNT; table++) {
        if (given[table].file && given[table].count > 0)
            return om_fail(error, OM_ERROR_INPUT, "%s: this table is given as rows too",
                           given[table].file_name);
        state->tables[table] = om_source_from_file(given[table].file, given[table].file_name);
        if (given[table].count > 0 &&
            !om_rows_to_source(given[table].rows, given[table].count, given[table].list_name,
                               &state->grids[table], &state->tables[table], error))
            return false;
    }
    return !request->from_running || !state->tables[CURRENT].path ||
           om_fail(error, OM_ERROR_INPUT,
                   "from_running: give this or a current placement, not both");
}

bool om_step_plan(om_errand *errand)
{
    const Oppmap__V1__PlanRequest *request = errand->request;
    planning *state = om_errand_new_state(errand, sizeof *state, clear_planning);
    state->settings = om_plan_default_settings();
    om_fields_from_message(&om_layout_of_settings, request->settings, &state->settings, NULL);
    om_setting_fault fault = om_plan_find_fault(&state->settings);
    if (fault.text)
        return om_fail(&errand->error, OM_ERROR_INPUT, "settings.%s: %s", fault.member, fault.text);
    if (!take_given_tables(request, state, &errand->error))
        return false;
    if (state->tables[NODES].path && state->tables[JOBS].path && !request->from_running)
        return solve(errand);
    om_errand_then_on_loop(errand, take_reported_tables);
    return true;
}
