/* Kinds of task, and the task classes that score them. */
#include "place/online/upkeep.h"

static GPtrArray *list_requirement(const om_cluster *reported, int requirement)
{
    GPtrArray *terms = g_ptr_array_new_with_free_func(g_free);
    int count = 0;
    const int *ids =
        requirement < 0 ? NULL : om_keys_ints(&reported->requirements, requirement, &count);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(terms, g_strconcat(ids[i] % 2 ? "!" : "",
                                           om_names_get(&reported->label_names, ids[i] / 2), NULL));
    g_ptr_array_sort(terms, om_compare_texts);
    return terms;
}

static void append_text(GByteArray *key, const char *text)
{
    g_byte_array_append(key, (const guint8 *)text, (guint)strlen(text) + 1);
}

/* `own_job` is empty unless the kind is for just that job. */
static GBytes *make_key(const om_kind *kind, const char *own_job)
{
    double numbers[] = {kind->weight, kind->min_speed, kind->priority};
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, (const guint8 *)numbers, sizeof numbers);
    g_byte_array_append(key, (const guint8 *)&kind->rules, sizeof kind->rules);
    append_text(key, kind->app);
    append_text(key, own_job);
    for (guint i = 0; i < kind->requires->len; i++)
        append_text(key, kind->requires->pdata[i]);
    return g_byte_array_free_to_bytes(key);
}

/* The best measured solo speed on the machine types that have nodes, which is what speeds are
 * shares of. */
static double best_speed(const om_placer *placer, int app)
{
    const om_rates *rates = placer->model->rates;
    const om_profile *profile = &rates->input->profile;
    double best = 0;
    for (int s = 0; s < profile->settings.count; s++)
        if (placer->nodes_of_machine[profile->settings.at[s].machine] > 0 &&
            !rates->settings[s].apps[app].has_predicted_solo)
            best = MAX(best, rates->settings[s].apps[app].solo);
    return best;
}

static void pose(om_placer *placer, om_kind *kind)
{
    int app = om_names_find(&placer->model->input->cluster.app_names, kind->app);
    double best = app >= 0 ? best_speed(placer, app) : 0;
    kind->is_profiled = app >= 0;
    kind->is_measured = best > 0;
    kind->speed_scale = best > 0 ? 1 / best : 1;
    bool counts_rate = placer->settings.goal.objective == OM_OBJECTIVE_IPS && app >= 0;
    double unit = counts_rate ? placer->model->rates->best_rate[app] : kind->speed_scale;
    for (int c = 2 * kind->id; c < 2 * kind->id + 2; c++) {
        om_rules *rules = &placer->rules.at[c];
        *rules = kind->rules;
        rules->prefers = c % 2 ? rules->prefers : -1;
        rules->owner = rules->owner < 0 ? -1 : kind->id;
        placer->problem.tasks.at[c] = (om_task_class){
            .shape = {kind->min_speed / kind->speed_scale, app, c}, .worth = kind->weight * unit};
    }
}

om_task_terms om_kind_terms(const om_placer *placer, const om_kind *kind)
{
    const om_task_class *task = &placer->problem.tasks.at[2 * kind->id];
    return (om_task_terms){task->worth, task->shape.min_speed, kind->rules.memory_gb,
                           kind->rules.slots, kind->rules.exclusive};
}

static void quote(om_placer *placer, om_kind *kind)
{
    kind->quote = om_quotes_task(placer->quotes, kind->app, om_kind_terms(placer, kind));
    kind->bar_at_seconds = -INFINITY;
    kind->bar_at_change = -1;
}

static void enrol(om_placer *placer, om_kind *kind)
{
    if (placer->free_kind_ids.count == 0) {
        om_vector_push(placer->free_kind_ids, placer->kinds.count);
        om_vector_push(placer->kinds, NULL);
        (void)om_vector_extend(placer->problem.tasks, 2);
        (void)om_vector_extend(placer->rules, 2);
        placer->problem.terms.rules = placer->rules.at;
    }
    kind->id = placer->free_kind_ids.at[--placer->free_kind_ids.count];
    kind->queue = g_sequence_new(NULL);
    placer->kinds.at[kind->id] = kind;
    g_hash_table_insert(placer->kinds_by_key, kind->key, kind);
    pose(placer, kind);
    quote(placer, kind);
}

static void free_kind(om_kind *kind)
{
    g_bytes_unref(kind->key);
    g_free(kind->app);
    g_ptr_array_unref(kind->requires);
    g_clear_pointer(&kind->queue, g_sequence_free);
    g_free(kind);
}

om_kind *om_kind_hold(om_placer *placer, const om_cluster *reported, int job)
{
    const om_job *row = &reported->jobs.at[job];
    om_kind *kind = g_new(om_kind, 1);
    *kind = (om_kind){.app = g_strdup(om_names_get(&reported->app_names, row->app)),
                      .weight = row->weight,
                      .min_speed = row->min_speed,
                      .priority = row->priority,
                      .rules = *om_cluster_rules(reported, job)};
    /* These ids were the report's own. Labels are matched by name, and no node is in the one
     * preference that the placer's geography has. */
    kind->requires = list_requirement(reported, kind->rules.requirement);
    kind->rules.requirement = -1;
    kind->rules.prefers = MIN(kind->rules.prefers, 0);
    kind->rules.owner = MIN(kind->rules.owner, 0);
    bool is_own = kind->rules.owner == 0 || kind->rules.prefers == 0;
    kind->key = make_key(kind, is_own ? om_names_get(&reported->job_names, job) : "");

    om_kind *known = g_hash_table_lookup(placer->kinds_by_key, kind->key);
    if (known) {
        free_kind(kind);
        kind = known;
    } else {
        enrol(placer, kind);
    }
    kind->holders++;
    return kind;
}

void om_kind_release(om_placer *placer, om_kind *kind)
{
    if (!kind || --kind->holders > 0)
        return;
    g_hash_table_remove(placer->kinds_by_key, kind->key);
    placer->kinds.at[kind->id] = NULL;
    om_vector_push(placer->free_kind_ids, kind->id);
    free_kind(kind);
}

bool om_kind_suits(const om_kind *kind, const om_site *site)
{
    for (guint i = 0; i < kind->requires->len; i++) {
        const char *term = kind->requires->pdata[i];
        bool is_negated = *term == '!';
        if ((om_names_find(&site->labels, term + is_negated) >= 0) == is_negated)
            return false;
    }
    return true;
}

bool om_kinds_repose(om_placer *placer)
{
    bool has_other_apps = false;
    for (int id = 0; id < placer->kinds.count; id++) {
        om_kind *kind = placer->kinds.at[id];
        if (!kind)
            continue;
        bool was_profiled = kind->is_profiled;
        pose(placer, kind);
        has_other_apps |= kind->is_profiled != was_profiled;
    }
    placer->pricing++;
    return has_other_apps;
}

void om_kinds_requote(om_placer *placer)
{
    for (int id = 0; id < placer->kinds.count; id++)
        if (placer->kinds.at[id])
            quote(placer, placer->kinds.at[id]);
    placer->pricing++;
}
