#include "place/explain.h"

#include "base/spelling.h"
#include "base/words.h"

static void add_place(om_explainer *state, om_plan_group group, const char *job)
{
    om_explain_place place = {.nodes = group.nodes, .machine = group.machine, .mhz = group.mhz};
    g_autoptr(GString) beside = g_string_new(NULL);
    for (int i = 0; i < group.member_count; i++) {
        om_plan_member member = group.members[i];
        if (member.job == job) {
            place.tasks = group.node_count * member.tasks--;
            place.speed = member.speed;
        }
        om_words_add_tasks(beside, member.job, member.tasks);
    }
    place.beside = g_string_chunk_insert(state->texts, beside->str);
    if (place.tasks > 0)
        om_vector_push(state->places, place);
}

static int compare_places(const void *a, const void *b)
{
    const om_explain_place *x = a;
    const om_explain_place *y = b;
    return x->tasks != y->tasks ? OM_COMPARE(y->tasks, x->tasks) : strcmp(x->nodes, y->nodes);
}

static void list_places(om_explainer *state)
{
    const om_layout *placement = &state->plan->placement;
    for (int g = 0; g < om_plan_group_count(state->plan); g++)
        add_place(state, om_plan_get_group(state->plan, g), state->result.job.job);
    om_vector_sort(state->places, compare_places);
    for (int g = 0; g < placement->groups.count; g++)
        if (om_mix_count(om_layout_mix(placement, g), state->job) > 0)
            om_layout_add(&state->mixes, om_layout_mix(placement, g), 1);
}

om_explanation *om_explain(const om_input *input, const om_plan_settings *settings, const char *job,
                           om_error *error)
{
    const om_cluster *cluster = &input->cluster;
    if (!om_input_require_cluster(input, error))
        return NULL;
    int id = om_names_find(&cluster->job_names, job);
    if (id < 0) {
        g_autofree char *hint = om_spelling_hint(&cluster->job_names, NULL, job);
        om_fail_at(error, (om_location){.path = cluster->jobs_path}, "there is no job '%s'%s", job,
                   hint);
        return NULL;
    }
    g_autofree double *slot_prices = g_new(double, cluster->machines.count);
    for (int m = 0; m < cluster->machines.count; m++)
        slot_prices[m] = NAN;
    g_autoptr(om_solver) solver = om_solver_new(input, settings, error);
    if (!solver)
        return NULL;
    solver->run.slot_prices = slot_prices;
    om_plan *plan = om_plan_from_solver(solver, settings->policy, false, error);
    if (!plan)
        return NULL;

    om_explainer *state = g_new(om_explainer, 1);
    *state = (om_explainer){.result.job = om_plan_get_job(plan, id),
                            .plan = plan,
                            .job = id,
                            .texts = g_string_chunk_new(1024)};
    list_places(state);
    om_explain_options(state, solver, slot_prices);
    om_explain_cells(state, solver);
    state->result = (om_explanation){state->result.job, state->places.at,     state->places.count,
                                     state->options.at, state->options.count, state->cells.at,
                                     state->cells.count};
    return &state->result;
}

void om_explanation_free(om_explanation *explanation)
{
    om_explainer *state = (om_explainer *)explanation;
    if (!state)
        return;
    om_plan_free(state->plan);
    g_free(state->places.at);
    g_free(state->options.at);
    g_free(state->cells.at);
    om_layout_clear(&state->mixes);
    g_string_chunk_free(state->texts);
    g_free(state);
}
