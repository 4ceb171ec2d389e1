#include "profile/rank.h"

typedef struct {
    const om_cell *cell;
    int machine;
} extreme;

static om_rank_setting describe(const om_profile *profile, extreme found, GStringChunk *texts)
{
    if (!found.cell)
        return (om_rank_setting){.rate = NAN};
    int count = 0;
    const int *apps = om_profile_set(profile, found.cell->corunners, &count);
    g_autofree char *list = om_profile_join(profile, apps, count);
    return (om_rank_setting){om_names_get(&profile->machine_names, found.machine),
                             g_string_chunk_insert(texts, list), found.cell->rate};
}

static om_rank_app rank_app(const om_profile *profile, int app, GStringChunk *texts)
{
    om_rank_app ranked = {.app = om_names_get(&profile->app_names, app)};
    extreme best = {0};
    extreme worst = {0};
    double worst_machine_rate = INFINITY;
    for (int machine = 0; machine < om_keys_count(&profile->machine_names); machine++) {
        int top = profile->first_setting[machine];
        if (top == profile->first_setting[machine + 1])
            continue;
        om_cell_span cells = om_profile_cells(profile, top, app);
        double machine_rate = 0;
        for (const om_cell *cell = cells.first; cell < cells.end; cell++) {
            if (cell->rate == 0) {
                ranked.cannot_run++;
                continue;
            }
            ranked.cells++;
            machine_rate = MAX(machine_rate, cell->rate);
            if (!best.cell || cell->rate > best.cell->rate)
                best = (extreme){cell, machine};
            if (!worst.cell || cell->rate < worst.cell->rate)
                worst = (extreme){cell, machine};
        }
        if (machine_rate > 0)
            worst_machine_rate = MIN(worst_machine_rate, machine_rate);
    }

    ranked.best = describe(profile, best, texts);
    ranked.worst = describe(profile, worst, texts);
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

om_rank *om_rank_compute(const om_input *input)
{
    const om_profile *profile = &input->profile;
    om_ranking *ranking = om_ranking_new(input);
    for (int app = 0; app < om_keys_count(&profile->app_names); app++)
        if (profile->app_has_rows[app])
            om_vector_push(ranking->apps, rank_app(profile, app, ranking->texts));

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
