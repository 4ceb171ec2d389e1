#include <oppmap/rank.h>
#include <stdlib.h>

#include "profile/input.h"

typedef struct {
    om_rank result;
    om_rank_app *apps;
    GStringChunk *texts;
} rank_storage;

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

om_rank *om_rank_compute(const om_input *input)
{
    const om_profile *profile = &input->profile;
    rank_storage *rank = g_new0(rank_storage, 1);
    rank->texts = g_string_chunk_new(1024);
    rank->apps = g_new(om_rank_app, om_keys_count(&profile->app_names));

    int count = 0;
    double total = 0;
    for (int app = 0; app < om_keys_count(&profile->app_names); app++) {
        if (profile->app_has_rows[app]) {
            rank->apps[count] = rank_app(profile, app, rank->texts);
            total += rank->apps[count++].speedup_factor;
        }
    }
    for (int i = 0; i < count && total > 0; i++)
        rank->apps[i].opportunity_factor = rank->apps[i].speedup_factor / total;
    qsort(rank->apps, count, sizeof *rank->apps, compare_apps);
    rank->result = (om_rank){rank->apps, count, om_keys_count(&profile->machine_names)};
    return &rank->result;
}

void om_rank_free(om_rank *rank)
{
    rank_storage *storage = (rank_storage *)rank;
    if (!storage)
        return;
    g_free(storage->apps);
    g_string_chunk_free(storage->texts);
    g_free(storage);
}
