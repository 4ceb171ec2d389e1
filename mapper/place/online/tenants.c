/* Which tasks are on which node, by what was handed out and what callers say. */
#include <oppmap/limits.h>

#include "place/online/upkeep.h"

om_tenant *om_tenant_find(const om_live_node *node, const om_live_job *job)
{
    for (int i = 0; i < node->tenants.count; i++)
        if (node->tenants.at[i]->job == job)
            return node->tenants.at[i];
    return NULL;
}

void om_tenant_count_in_rack(const om_tenant *tenant, int sign)
{
    GHashTable *in_rack = tenant->job->in_rack;
    char *rack = tenant->node->rack;
    if (!in_rack || !rack)
        return;
    int tasks = om_job_tasks_in_rack(tenant->job, rack) + sign * om_stay_tasks(tenant->stay);
    if (tasks > 0)
        g_hash_table_insert(in_rack, rack, GINT_TO_POINTER(tasks)); // NOLINT(*-int-to-ptr)
    else
        g_hash_table_remove(in_rack, rack);
}

static om_tenant *move_in(om_live_node *node, om_live_job *job)
{
    om_tenant *tenant = g_new(om_tenant, 1);
    *tenant =
        (om_tenant){.job = job, .node = node, .in_job.data = tenant, .in_leases.data = tenant};
    om_vector_push(node->tenants, tenant);
    g_queue_push_tail_link(&job->tenants, &tenant->in_job);
    return tenant;
}

/* The node's last tenant takes its place. */
static void move_out(om_tenant *tenant)
{
    om_live_node *node = tenant->node;
    int i = 0;
    while (node->tenants.at[i] != tenant)
        i++;
    node->tenants.at[i] = node->tenants.at[--node->tenants.count];
    g_queue_unlink(&tenant->job->tenants, &tenant->in_job);
    g_free(tenant);
}

static int leased(om_stay stay)
{
    return stay.promised + stay.booked;
}

static void begin_lease(om_placer *placer, om_tenant *tenant)
{
    tenant->lapsing = leased(tenant->stay);
    tenant->lease_until = placer->now + placer->settings.lease_seconds;
    g_queue_push_tail_link(&placer->leases, &tenant->in_leases);
}

static void keep_in_order(om_placer *placer, om_tenant *tenant, om_stay before)
{
    om_stay stay = tenant->stay;
    /* A report cannot say which hand-out it shows. If it were taken for the oldest, one that was
     * lost would never lapse on a busy node. */
    tenant->lapsing = MIN(tenant->lapsing, leased(stay));
    if (leased(before) > 0 && (leased(stay) == 0 || stay.booked != before.booked))
        g_queue_unlink(&placer->leases, &tenant->in_leases);
    if (leased(stay) > 0 && (leased(before) == 0 || stay.booked != before.booked))
        begin_lease(placer, tenant);
    if ((before.booked > 0) != (stay.booked > 0)) {
        g_queue_unlink(&tenant->job->tenants, &tenant->in_job);
        (stay.booked > 0 ? g_queue_push_head_link : g_queue_push_tail_link)(&tenant->job->tenants,
                                                                            &tenant->in_job);
    }
}

void om_stay_add(om_placer *placer, om_live_node *node, om_live_job *job, om_stay added)
{
    om_tenant *tenant = om_tenant_find(node, job);
    tenant = tenant ? tenant : move_in(node, job);
    om_stay before = tenant->stay;
    om_stay stay = {before.running, MAX(0, before.promised + added.promised),
                    MAX(0, before.booked + added.booked)};
    int room = OM_MAX_SLOTS - node->tasks + om_stay_tasks(before) - leased(stay);
    stay.running = CLAMP(before.running + added.running, 0, MAX(room, 0));

    om_tenant_count_in_rack(tenant, -1);
    tenant->stay = stay;
    om_tenant_count_in_rack(tenant, 1);
    keep_in_order(placer, tenant, before);
    int change = om_stay_tasks(stay) - om_stay_tasks(before);
    node->tasks += change;
    job->placed += change;
    job->promised += stay.promised - before.promised;
    job->gained = MIN(job->gained, job->promised);
    placer->totals.placed_tasks += change;
    if (om_stay_tasks(stay) == 0)
        move_out(tenant);
    if (change != 0)
        om_job_refresh(placer, job);
}

void om_node_evict(om_placer *placer, om_live_node *node, bool only_booked)
{
    for (int i = node->tenants.count - 1; i >= 0; i--) {
        om_tenant *tenant = node->tenants.at[i];
        om_stay_add(
            placer, node, tenant->job,
            om_stay_negated(only_booked ? (om_stay){.booked = tenant->stay.booked} : tenant->stay));
    }
}

static om_stay stay_of(const om_live_node *node, const om_live_job *job)
{
    const om_tenant *tenant = node ? om_tenant_find(node, job) : NULL;
    return tenant ? tenant->stay : (om_stay){0};
}

/* A task that a retried Place made up must not be left waiting. */
static void take_back(om_placer *placer, om_live_node *node, om_live_job *job, int tasks)
{
    tasks = MIN(tasks, stay_of(node, job).promised);
    int made_up = MIN(tasks, job->gained);
    job->gained -= made_up;
    job->tasks = MAX(0, job->tasks - made_up);
    om_stay_add(placer, node, job, (om_stay){.promised = -tasks});
}

void om_tenant_lapse(om_placer *placer, om_tenant *tenant)
{
    om_live_node *node = tenant->node;
    om_live_job *job = tenant->job;
    int booked = tenant->stay.booked;
    int promised = MAX(0, tenant->lapsing - booked);
    placer->totals.lapsed += promised;
    take_back(placer, node, job, promised);
    om_stay_add(placer, node, job, (om_stay){.booked = -booked});
    om_node_refresh(placer, node);
    tenant = om_tenant_find(node, job);
    if (tenant && leased(tenant->stay) > 0) {
        g_queue_unlink(&placer->leases, &tenant->in_leases);
        begin_lease(placer, tenant);
    }
}

/* Tasks that turn up are first those that were handed out, and then those that were expected. */
static void start(om_placer *placer, om_live_node *node, om_live_job *job, int tasks)
{
    int kept = MIN(tasks, stay_of(node, job).promised);
    om_stay_add(placer, node, job, (om_stay){.running = tasks, .promised = -kept});
    if (job->unseen > 0)
        om_job_set_unseen(placer, job, MAX(0, job->unseen - (tasks - kept)));
}

/* A short task may be over before anything has said that it started. */
static void finish(om_placer *placer, om_live_node *node, om_live_job *job, int tasks)
{
    om_stay stay = stay_of(node, job);
    int running = MIN(tasks, stay.running);
    int promised = MIN(tasks - running, stay.promised);
    job->tasks = MAX(0, job->tasks - tasks);
    if (running + promised > 0)
        om_stay_add(placer, node, job, (om_stay){-running, -promised, 0});
    if (running + promised < tasks)
        om_job_set_unseen(placer, job, MAX(0, job->unseen - (tasks - running - promised)));
}

void om_placer_report_tasks(om_placer *placer, om_task_event event, om_tasks tasks)
{
    om_live_node *node = tasks.node ? g_hash_table_lookup(placer->nodes, tasks.node) : NULL;
    om_live_job *job = om_job_get(placer, tasks.job);
    if (event == OM_TASKS_FINISHED)
        finish(placer, node, job, tasks.tasks);
    if (!node)
        return;
    if (node->is_heard)
        om_node_hear(placer, node);
    if (event == OM_TASKS_STARTED && node->state != OM_DOWN)
        start(placer, node, job, tasks.tasks);
    /* A task may fail before anything has said that it started. */
    int ran = event == OM_TASKS_STOPPED ? MIN(tasks.tasks, stay_of(node, job).running) : 0;
    if (event == OM_TASKS_STOPPED)
        om_stay_add(placer, node, job, (om_stay){-ran, ran - tasks.tasks, 0});
    if (event == OM_TASKS_DECLINED)
        take_back(placer, node, job, tasks.tasks);
    om_node_refresh(placer, node);
}

void om_node_take_heartbeat(om_placer *placer, om_live_node *node, const om_heartbeat *heartbeat)
{
    om_node_hear(placer, node);
    node->has_listed = true;
    int count = node->state == OM_DOWN ? 0 : heartbeat->running_count;
    om_live_job *jobs[OM_MAX_SLOTS];
    for (int i = 0; i < count; i++) {
        jobs[i] = om_job_get(placer, heartbeat->running[i].job);
        jobs[i]->reported += heartbeat->running[i].tasks;
    }
    /* Those that have gone come first, since they make room. */
    for (int i = node->tenants.count - 1; i >= 0; i--) {
        om_tenant *tenant = node->tenants.at[i];
        int gone = tenant->stay.running - tenant->job->reported;
        if (gone > 0)
            om_stay_add(placer, node, tenant->job, (om_stay){.running = -gone});
    }
    for (int i = 0; i < count; i++) {
        int arrived = jobs[i]->reported - stay_of(node, jobs[i]).running;
        jobs[i]->reported = 0;
        if (arrived > 0)
            start(placer, node, jobs[i], arrived);
    }
    node->offered_slots = heartbeat->free_slots < 0
                              ? G_MAXINT
                              : om_node_used_slots(node, true) + heartbeat->free_slots;
    om_node_refresh(placer, node);
}
