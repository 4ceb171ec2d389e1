/* Jobs coming, changing and going. */
#include <oppmap/limits.h>

#include "base/buckets.h"
#include "place/online/gang.h"

om_live_job *om_job_get(om_placer *placer, const char *name)
{
    om_live_job *job = g_hash_table_lookup(placer->jobs, name);
    if (job)
        return job;
    job = g_new0(om_live_job, 1);
    job->name = g_strdup(name);
    job->listed.data = job;
    g_hash_table_insert(placer->jobs, job->name, job);
    g_queue_push_tail_link(&placer->job_list, &job->listed);
    om_job_refresh(placer, job);
    return job;
}

void om_job_forget(om_placer *placer, om_live_job *job)
{
    for (om_tenant *tenant; (tenant = g_queue_peek_head(&job->tenants));) {
        om_live_node *node = tenant->node;
        om_stay_add(placer, node, job, om_stay_negated(tenant->stay));
        om_node_refresh(placer, node);
    }
    om_job_set_unseen(placer, job, 0);
    om_job_withdraw(placer, job);
    if (job->line)
        g_queue_unlink(job->line, &job->in_line);
    om_kind_release(placer, job->kind);
    g_hash_table_remove(placer->jobs, job->name);
    g_queue_unlink(&placer->job_list, &job->listed);
    g_clear_pointer(&job->in_rack, g_hash_table_unref);
    om_keys_clear(&job->prefers);
    om_keys_clear(&job->avoids);
    g_free(job->name);
    g_free(job);
}

static void refresh_nodes(om_placer *placer, const om_live_job *job)
{
    for (GList *link = job->tenants.head; link; link = link->next)
        om_node_refresh(placer, ((om_tenant *)link->data)->node);
}

void om_placer_remove_job(om_placer *placer, const char *name)
{
    om_live_job *job = g_hash_table_lookup(placer->jobs, name);
    if (job)
        om_job_forget(placer, job);
}

void om_placer_disown_job(om_placer *placer, const char *name)
{
    om_live_job *job = om_job_get(placer, name);
    om_job_withdraw(placer, job);
    om_kind *kind = g_steal_pointer(&job->kind);
    g_clear_pointer(&job->in_rack, g_hash_table_unref);
    refresh_nodes(placer, job);
    om_kind_release(placer, kind);
    job->tasks = 0;
    om_job_set_unseen(placer, job, 0);
    if (job->placed == 0)
        om_job_forget(placer, job);
}

bool om_placer_knows_job(const om_placer *placer, const char *name)
{
    const om_live_job *job = g_hash_table_lookup(placer->jobs, name);
    return job && job->kind;
}

void om_job_set_unseen(om_placer *placer, om_live_job *job, int unseen)
{
    if (job->unseen > 0 && unseen == 0)
        g_queue_unlink(&placer->expecting, &job->in_expecting);
    if (job->unseen == 0 && unseen > 0) {
        job->in_expecting.data = job;
        job->unseen_until = placer->now + placer->settings.silence_seconds;
        g_queue_push_tail_link(&placer->expecting, &job->in_expecting);
    }
    job->unseen = unseen;
    om_job_refresh(placer, job);
}

void om_placer_expect_running(om_placer *placer, const char *name, int tasks)
{
    om_live_job *job = om_job_get(placer, name);
    om_job_set_unseen(placer, job, MAX(0, MIN(tasks, job->tasks) - job->placed));
}

/* Returns whether that changed them. */
static bool set_names(om_keys *names, const om_keys *source, const int *ids, int count)
{
    bool are_same = count == om_keys_count(names);
    for (int i = 0; i < count && are_same; i++)
        are_same = om_names_find(names, om_names_get(source, ids[i])) >= 0;
    if (are_same)
        return false;
    om_keys_clear(names);
    for (int i = 0; i < count; i++)
        om_names_add(names, om_names_get(source, ids[i]));
    return true;
}

static void change_kind(om_placer *placer, om_live_job *job, om_kind *kind)
{
    om_job_withdraw(placer, job);
    job->kind = kind;
    g_clear_pointer(&job->in_rack, g_hash_table_unref);
    if (kind->rules.max_per_rack < G_MAXINT)
        job->in_rack = g_hash_table_new(NULL, NULL);
    for (GList *link = job->tenants.head; link; link = link->next)
        om_tenant_count_in_rack(link->data, 1);
}

static void take_job(om_placer *placer, const om_cluster *reported, int row, const om_buckets *foes)
{
    om_live_job *job = om_job_get(placer, om_names_get(&reported->job_names, row));
    om_kind *old = job->kind;
    om_kind *kind = om_kind_hold(placer, reported, row);
    if (kind != old || reported->jobs.at[row].tasks < job->placed)
        om_gang_cancel(placer, job);
    if (kind != old)
        change_kind(placer, job, kind);

    int preference = om_cluster_rules(reported, row)->prefers;
    int count = 0;
    const int *nodes =
        preference < 0 ? NULL : om_keys_ints(&reported->preferences, preference, &count);
    bool has_moved_data = set_names(&job->prefers, &reported->node_names, nodes, count);
    set_names(&job->avoids, &reported->job_names, om_buckets_get(foes, row),
              om_buckets_size(foes, row));
    if (kind != old || has_moved_data)
        refresh_nodes(placer, job);
    om_kind_release(placer, old);

    job->tasks = reported->jobs.at[row].tasks;
    job->gained = 0;
    job->gang_retry_at = 0;
    om_job_set_unseen(placer, job, CLAMP(job->tasks - job->placed, 0, job->unseen));
}

bool om_placer_has_room_for_jobs(const om_placer *placer, int count, om_error *error)
{
    return (int)placer->job_list.length + count <= OM_MAX_LIVE_JOBS ||
           om_fail(error, OM_ERROR_LIMIT, "this makes more jobs than the limit of %d",
                   OM_MAX_LIVE_JOBS);
}

bool om_placer_report_jobs(om_placer *placer, om_source jobs, om_error *error)
{
    g_auto(om_cluster) reported = {.is_partial = true};
    if (!om_cluster_read_jobs(&reported, jobs, error))
        return false;
    int added = 0;
    for (int row = 0; row < reported.jobs.count; row++)
        added += !g_hash_table_contains(placer->jobs, om_names_get(&reported.job_names, row));
    if (!om_placer_has_room_for_jobs(placer, added, error))
        return false;

    g_auto(om_buckets) foes = {0};
    for (int i = 0; i < om_keys_count(&reported.foes); i++) {
        const int *pair = om_keys_get(&reported.foes, i);
        om_buckets_put(&foes, pair[0], pair[1]);
    }
    om_buckets_sort(&foes, reported.jobs.count);
    for (int row = 0; row < reported.jobs.count; row++)
        take_job(placer, &reported, row, &foes);
    return true;
}
