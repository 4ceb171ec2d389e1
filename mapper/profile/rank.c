#include "profile/rank.h"

#include <oppmap/limits.h>

#include "profile/predict/queries.h"

/* A rate of 0 means that there is none yet. */
typedef struct {
    double rate;
    int machine;
    const om_cell *cell; /* NULL if it is predicted */
    int other;           /* then its co-runner, or -1 */
} extreme;

typedef struct {
    om_rank_app ranked;
    extreme best, worst;
    double machine_rate; /* the best on the type in hand */
} tally;

static om_rank_setting describe(const om_profile *profile, extreme found, GStringChunk *texts)
{
    if (found.rate == 0)
        return (om_rank_setting){.rate = NAN};
    int count = found.other >= 0;
    const int *apps =
        found.cell ? om_profile_set(profile, found.cell->corunners, &count) : &found.other;
    g_autofree char *list = om_profile_join(profile, apps, count);
    return (om_rank_setting){om_names_get(&profile->machine_names, found.machine),
                             g_string_chunk_insert(texts, list), found.rate, !found.cell};
}

static void take_in(tally *state, extreme found)
{
    if (!(found.rate > 0))
        return;
    ++*(found.cell ? &state->ranked.cells : &state->ranked.predicted_cells);
    state->machine_rate = MAX(state->machine_rate, found.rate);
    if (found.rate > state->best.rate)
        state->best = found;
    if (state->worst.rate == 0 || found.rate < state->worst.rate)
        state->worst = found;
}

static bool shares_nodes(const om_input *input, int machine)
{
    const om_cluster *cluster = &input->cluster;
    return machine >= cluster->machines.count || cluster->machines.at[machine].is_implied ||
           cluster->machines.at[machine].slots > 1;
}

static void take_in_predictions(tally *state, const om_input *input, om_predictor *predictor,
                                int top, int app)
{
    const om_profile *profile = &input->profile;
    om_spot spot = om_spot_of(profile, top);
    om_estimate solo = om_predictor_solo(predictor, spot, app);
    if (solo.source == OM_PREDICTED)
        take_in(state, (extreme){solo.value, spot.machine, NULL, -1});
    if (!shares_nodes(input, spot.machine) || !om_predictor_covers_pairs(predictor, app) ||
        om_predictor_is_stopped(predictor))
        return;
    int apps = om_keys_count(&profile->app_names);
    g_autofree bool *is_measured = g_new0(bool, apps + 1);
    om_cell_span cells = om_profile_cells(profile, top, app);
    for (const om_cell *cell = cells.first; cell < cells.end; cell++)
        is_measured[1 + om_profile_lone_app(profile, cell->corunners)] = true;
    for (int other = 0; other < apps; other++)
        if (!is_measured[1 + other] && !om_predictor_forbids(predictor, spot.machine, app, other))
            take_in(state, (extreme){om_predictor_pair(predictor, spot, app, other, solo).value,
                                     spot.machine, NULL, other});
}

/* `predictor` may be NULL. */
static om_rank_app rank_app(const om_input *input, om_predictor *predictor, int app,
                            GStringChunk *texts)
{
    const om_profile *profile = &input->profile;
    tally state = {.ranked.app = om_names_get(&profile->app_names, app)};
    double worst_machine_rate = INFINITY;
    for (int machine = 0; machine < om_keys_count(&profile->machine_names); machine++) {
        int top = profile->first_setting[machine];
        if (top == profile->first_setting[machine + 1])
            continue;
        om_cell_span cells = om_profile_cells(profile, top, app);
        state.machine_rate = 0;
        for (const om_cell *cell = cells.first; cell < cells.end; cell++) {
            state.ranked.cannot_run += cell->rate == 0;
            take_in(&state, (extreme){cell->rate, machine, cell, -1});
        }
        if (predictor)
            take_in_predictions(&state, input, predictor, top, app);
        if (state.machine_rate > 0)
            worst_machine_rate = MIN(worst_machine_rate, state.machine_rate);
    }

    om_rank_app ranked = state.ranked;
    ranked.best = describe(profile, state.best, texts);
    ranked.worst = describe(profile, state.worst, texts);
    double spread = log(ranked.best.rate / ranked.worst.rate);
    if (spread > 0) {
        ranked.speedup_factor = (ranked.best.rate - ranked.worst.rate) / ranked.worst.rate;
        ranked.machine_share = log(ranked.best.rate / worst_machine_rate) / spread;
        ranked.corunner_share = 1 - ranked.machine_share;
    }
    return ranked;
}

static int compare_apps(const void *a, const void *b)
{
    const om_rank_app *x = a;
    const om_rank_app *y = b;
    int order = OM_COMPARE(y->speedup_factor, x->speedup_factor);
    return order ? order : strcmp(x->app, y->app);
}

om_ranking *om_ranking_new(const om_input *input)
{
    om_ranking *ranking = g_new0(om_ranking, 1);
    ranking->input = input;
    ranking->texts = g_string_chunk_new(1024);
    return ranking;
}

static om_rank *rank_apps(const om_input *input, om_predictor *predictor)
{
    const om_profile *profile = &input->profile;
    om_ranking *ranking = om_ranking_new(input);
    for (int app = 0; app < om_keys_count(&profile->app_names); app++)
        if (profile->app_has_rows[app])
            om_vector_push(ranking->apps, rank_app(input, predictor, app, ranking->texts));

    om_rank_app *apps = ranking->apps.at;
    double total = 0;
    for (int i = 0; i < ranking->apps.count; i++)
        total += apps[i].speedup_factor;
    for (int i = 0; i < ranking->apps.count && total > 0; i++)
        apps[i].opportunity_factor = apps[i].speedup_factor / total;
    om_vector_sort(ranking->apps, compare_apps);
    ranking->result = (om_rank){apps, ranking->apps.count, om_keys_count(&profile->machine_names)};
    return &ranking->result;
}

om_rank *om_rank_compute(const om_input *input)
{
    return rank_apps(input, NULL);
}

static bool require_few_pairs(const om_input *input, om_predictor *predictor, om_error *error)
{
    const om_profile *profile = &input->profile;
    int apps = om_keys_count(&profile->app_names);
    double unknown = 0;
    for (int machine = 0; machine < om_keys_count(&profile->machine_names); machine++) {
        int top = om_profile_nearest_setting(profile, machine, 0);
        for (int app = 0; app < apps && top >= 0 && shares_nodes(input, machine); app++) {
            om_cell_span cells = om_profile_cells(profile, top, app);
            if (om_predictor_covers_pairs(predictor, app))
                unknown += (double)MAX(0, apps - (cells.end - cells.first));
        }
    }
    return unknown <= OM_MAX_PREDICTED_PAIRS ||
           om_fail_at(error, (om_location){.path = profile->path},
                      "%.0f unknown pairs are more than the limit of %d that a rank can predict",
                      unknown, OM_MAX_PREDICTED_PAIRS);
}

om_rank *om_rank_predict(const om_input *input, const om_predict_settings *settings,
                         om_error *error)
{
    om_deadline deadline = om_predict_deadline(settings);
    g_autoptr(om_predictor) predictor =
        om_predictor_new(&input->profile, &input->cluster, &deadline);
    if (!om_profile_require_predictable(&input->profile, error) ||
        !require_few_pairs(input, predictor, error))
        return NULL;
    om_rank *rank = rank_apps(input, predictor);
    if (!om_predict_require_finished(&deadline, error))
        g_clear_pointer(&rank, om_rank_free);
    return rank;
}

void om_rank_free(om_rank *rank)
{
    om_ranking *ranking = (om_ranking *)rank;
    if (!ranking)
        return;
    for (int i = 0; i < ranking->maps.count; i++)
        g_free((void *)ranking->maps.at[i].losses);
    g_free(ranking->maps.at);
    g_free(ranking->apps.at);
    g_string_chunk_free(ranking->texts);
    g_free(ranking);
}
