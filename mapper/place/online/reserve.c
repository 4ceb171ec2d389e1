/* Keeping nodes free for a job that smaller tasks would otherwise always get ahead of.
 *
 * What runs on such a node may never end, so a reservation lapses. The job then does without for as
 * long, and its next one lasts twice as long: it gets there in the end if it can, and idles a node
 * only half the time if it cannot. */
#include "place/online/live.h"

enum {
    MOST_DOUBLINGS = 12
};

static double term_seconds(const om_placer *placer, const om_live_job *job)
{
    return ldexp(placer->settings.starve_seconds, MIN(job->lapsed_reservations, MOST_DOUBLINGS));
}

void om_reserve_release(om_placer *placer, om_live_job *job)
{
    for (GList *link; (link = g_queue_pop_head_link(&job->reserved));)
        ((om_live_node *)link->data)->reserved_for = NULL;
    job->reserved_tasks = 0;
    if (placer->gathering == job)
        placer->gathering = NULL;
}

static void end_if_lapsed(om_placer *placer, om_live_job *job)
{
    if (!job || job->reserved.length == 0 || placer->now < job->reserved_until)
        return;
    job->may_reserve_at = job->reserved_until + term_seconds(placer, job);
    job->lapsed_reservations++;
    om_reserve_release(placer, job);
}

om_live_job *om_reserve_holder(const om_placer *placer, const om_live_node *node)
{
    om_live_job *job = node->reserved_for;
    return job && placer->now < job->reserved_until ? job : NULL;
}

static bool would_fit_empty_cluster(const om_placer *placer, const om_live_job *job)
{
    double room = 0;
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, placer->sites);
    for (om_site *site;
         room < job->waiting && g_hash_table_iter_next(&sites, NULL, (void **)&site);)
        room += (double)site->nodes_up * om_site_capacity(placer, site, 2 * job->kind->id);
    return room >= job->waiting;
}

bool om_reserve_would_help(om_placer *placer, const om_live_node *node, om_live_job *job)
{
    end_if_lapsed(placer, job);
    if (placer->now < job->may_reserve_at || om_tenant_find(node, job) ||
        job->reserved_tasks >= (om_job_is_gang(job) ? job->waiting : 1) ||
        om_node_capacity(placer, node, job) == 0)
        return false;
    if (!om_job_is_gang(job))
        return true;
    /* Two that each held a part of the cluster would wait for each other. */
    end_if_lapsed(placer, placer->gathering);
    return placer->gathering ? placer->gathering == job : would_fit_empty_cluster(placer, job);
}

void om_reserve_node(om_placer *placer, om_live_node *node, om_live_job *job)
{
    end_if_lapsed(placer, node->reserved_for);
    if (job->reserved.length == 0)
        job->reserved_until = placer->now + term_seconds(placer, job);
    if (om_job_is_gang(job))
        placer->gathering = job;
    node->reserved_for = job;
    g_queue_push_tail_link(&job->reserved, &node->in_reserved);
    job->reserved_tasks += om_node_capacity(placer, node, job);
}
