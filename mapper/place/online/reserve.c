/* What runs on a reserved node may never end, so a reservation lapses. The job then does without
 * for as long, and its next one lasts twice as long: it gets there in the end if it can, and idles
 * a node only half the time if it cannot. */
#include "place/online/reserve.h"

enum {
    MOST_DOUBLINGS = 12
};

static double term_seconds(const om_placer *placer, const om_live_job *job)
{
    return ldexp(placer->settings.starve_seconds, MIN(job->lapsed_reservations, MOST_DOUBLINGS));
}

void om_reserve_release(om_placer *placer, om_live_job *job)
{
    if (job->reserved.length == 0)
        return;
    job->kind->reservations -= (int)job->reserved.length;
    for (GList *link; (link = g_queue_pop_head_link(&job->reserved));)
        ((om_live_node *)link->data)->reserved_for = NULL;
    g_queue_unlink(&placer->reserving, &job->in_reserving);
    placer->reserved_watts =
        placer->reserving.length > 0 ? placer->reserved_watts - job->reserved_room.watts : 0;
    job->reserved_room = (om_room){0};
    if (placer->gathering == job)
        placer->gathering = NULL;
}

void om_reserve_end_lapsed(om_placer *placer)
{
    if (placer->now < placer->next_lapse)
        return;
    placer->next_lapse = INFINITY;
    for (GList *link = placer->reserving.head; link;) {
        om_live_job *job = link->data;
        link = link->next;
        if (placer->now < job->reserved_until) {
            placer->next_lapse = MIN(placer->next_lapse, job->reserved_until);
            continue;
        }
        job->may_reserve_at = job->reserved_until + term_seconds(placer, job);
        job->lapsed_reservations++;
        om_reserve_release(placer, job);
    }
}

/* Whether the rules for nodes, racks and watts would allow all its waiting tasks if nothing else
 * ran. */
static bool would_fit_empty_cluster(const om_placer *placer, const om_live_job *job)
{
    g_auto(om_keys) racks = {0};
    om_ints in_rack = {0};
    int wanted = om_job_tasks_at_once(job);
    double spare_watts = placer->settings.goal.power_cap_watts - placer->empty_watts;
    double tasks = 0;
    bool has_watts = false;
    for (GList *link = placer->node_list.head; link && !(tasks >= wanted && has_watts);
         link = link->next) {
        const om_live_node *node = link->data;
        int rack = om_keys_add(&racks, &node->rack, sizeof node->rack);
        while (in_rack.count <= rack || !in_rack.at)
            om_vector_push(in_rack, 0);
        om_room room = om_node_room(placer, node, job,
                                    MIN(wanted, om_job_room_in_rack(job, node) - in_rack.at[rack]));
        in_rack.at[rack] += job->in_rack && node->rack ? room.tasks : 0;
        tasks += room.tasks;
        has_watts |= room.tasks > 0 && wanted * room.watts / room.tasks <= spare_watts;
    }
    g_free(in_rack.at);
    return tasks >= wanted && has_watts;
}

static om_room room_to_reserve(const om_placer *placer, const om_live_node *node,
                               const om_live_job *job)
{
    int most = om_job_room_in_rack(job, node);
    for (GList *link = job->in_rack && node->rack ? job->reserved.head : NULL; link;
         link = link->next)
        if (((om_live_node *)link->data)->rack == node->rack)
            most -= ((om_live_node *)link->data)->reserved_tasks;
    return om_node_room(placer, node, job,
                        MIN(most, om_job_tasks_at_once(job) - job->reserved_room.tasks));
}

bool om_reserve_would_help(const om_placer *placer, const om_live_node *node,
                           const om_live_job *job)
{
    /* Two gangs that each held a part of the cluster would wait for each other. */
    bool is_its_turn = !om_job_is_gang(job) || !placer->gathering || placer->gathering == job;
    return is_its_turn && placer->now >= job->may_reserve_at && !om_tenant_find(node, job) &&
           room_to_reserve(placer, node, job).tasks > 0;
}

bool om_reserve_node(om_placer *placer, om_live_node *node, om_live_job *job)
{
    if (job->reserved.length == 0) {
        bool may_be_hopeless = om_job_is_gang(job) || om_placer_has_cap(placer);
        if (may_be_hopeless && !would_fit_empty_cluster(placer, job)) {
            job->may_reserve_at = placer->now + placer->settings.starve_seconds;
            return false;
        }
        job->reserved_until = placer->now + term_seconds(placer, job);
        placer->next_lapse = MIN(placer->next_lapse, job->reserved_until);
        job->in_reserving.data = job;
        g_queue_push_tail_link(&placer->reserving, &job->in_reserving);
    }
    if (om_job_is_gang(job))
        placer->gathering = job;
    om_room room = room_to_reserve(placer, node, job);
    node->reserved_for = job;
    node->reserved_tasks = room.tasks;
    g_queue_push_tail_link(&job->reserved, &node->in_reserved);
    job->kind->reservations++;
    job->reserved_room.tasks += room.tasks;
    job->reserved_room.watts += room.watts;
    placer->reserved_watts += room.watts;
    return true;
}
