/* The placer's picture, written out for people and for the offline planner. */
#include "place/online/live.h"

om_placer_totals om_placer_get_totals(const om_placer *placer)
{
    om_placer_totals totals = placer->totals;
    totals.nodes = (int)placer->node_list.length;
    totals.nodes_silent = (int)placer->silent.length;
    totals.jobs = (int)placer->job_list.length;
    if (!om_placer_has_cap(placer) || !om_placer_knows_watts(placer))
        totals.watts = NAN;
    return totals;
}

int om_placer_get_jobs(const om_placer *placer, om_job_standing *jobs, int most)
{
    int count = 0;
    for (GList *link = placer->job_list.head; link && count < most; link = link->next) {
        const om_live_job *job = link->data;
        if (job->tasks > 0 || job->placed > 0)
            jobs[count++] = (om_job_standing){
                .job = job->name,
                .app = job->kind ? job->kind->app : NULL,
                .placed = job->placed,
                .waiting = job->waiting,
                .priority = job->kind ? job->kind->priority : NAN,
                .waited_seconds = job->waiting > 0 ? placer->now - job->since : NAN};
    }
    return count;
}

static void add_names(om_grid *grid, char separator, const om_keys *names)
{
    om_grid_add_text(grid, NULL);
    for (int id = 0; id < om_keys_count(names); id++)
        om_grid_add_item(grid, separator, om_names_get(names, id));
}

/* A whole plan refuses an app with no profile, which would leave no plan for the other jobs. */
static bool is_plannable(const om_live_job *job)
{
    return job && job->kind && job->kind->is_profiled;
}

/* One that runs something which the plan cannot see must get nothing new. */
static om_node_state state_to_plan(const om_live_node *node)
{
    for (int i = 0; i < node->tenants.count; i++)
        if (!is_plannable(node->tenants.at[i]->job))
            return OM_DRAIN;
    return om_node_state_now(node);
}

void om_placer_list_nodes(const om_placer *placer, om_grid *grid)
{
    om_grid_name_columns(grid,
                         (const char *[]){"node", "machine", "state", "labels", "rack", NULL});
    for (GList *link = placer->node_list.head; link; link = link->next) {
        const om_live_node *node = link->data;
        om_grid_add_text(grid, node->name);
        om_grid_add_text(grid, node->site->machine_name);
        om_grid_add_text(grid, om_node_state_names[state_to_plan(node)]);
        add_names(grid, '&', &node->site->labels);
        om_grid_add_text(grid, node->rack);
    }
}

static void add_job(const om_placer *placer, const om_live_job *job, om_grid *grid)
{
    const om_kind *kind = job->kind;
    const om_rules *rules = &kind->rules;
    double numbers[] = {job->counted_tasks,  kind->weight,        kind->min_speed,
                        kind->priority,      rules->slots,        rules->memory_gb,
                        rules->max_per_node, rules->max_per_rack, rules->exclusive,
                        rules->all_or_none,  rules->remote_speed};
    om_grid_add_text(grid, job->name);
    om_grid_add_text(grid, kind->app);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        om_grid_add_number(grid, numbers[i]);
    add_names(grid, ',', &job->prefers);
    om_grid_add_text(grid, NULL);
    for (guint i = 0; i < kind->requires->len; i++)
        om_grid_add_item(grid, '&', kind->requires->pdata[i]);
    om_grid_add_text(grid, NULL);
    for (int id = 0; id < om_keys_count(&job->avoids); id++)
        if (is_plannable(g_hash_table_lookup(placer->jobs, om_names_get(&job->avoids, id))))
            om_grid_add_item(grid, '&', om_names_get(&job->avoids, id));
}

void om_placer_list_jobs(const om_placer *placer, om_grid *grid)
{
    om_grid_name_columns(grid,
                         (const char *[]){"job", "app", "tasks", "weight", "min_speed", "priority",
                                          "slots", "memory_gb", "max_per_node", "max_per_rack",
                                          "exclusive", "all_or_none", "remote_speed", "prefers",
                                          "requires", "avoid", NULL});
    for (GList *link = placer->job_list.head; link; link = link->next)
        if (is_plannable(link->data))
            add_job(placer, link->data, grid);
}

void om_placer_list_tasks(const om_placer *placer, om_grid *grid)
{
    om_grid_name_columns(grid, (const char *[]){"job", "node", "mhz", NULL});
    for (GList *link = placer->node_list.head; link; link = link->next) {
        const om_live_node *node = link->data;
        for (int i = 0; i < node->tenants.count; i++) {
            const om_tenant *tenant = node->tenants.at[i];
            for (int task = 0; task < om_stay_tasks(tenant->stay) && is_plannable(tenant->job);
                 task++) {
                om_grid_add_text(grid, tenant->job->name);
                om_grid_add_text(grid, node->name);
                if (node->mhz > 0)
                    om_grid_add_number(grid, node->mhz);
                else
                    om_grid_add_text(grid, NULL);
            }
        }
    }
}
