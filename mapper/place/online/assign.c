/* Answering a heartbeat. */
#include "place/online/choice.h"
#include "place/online/gang.h"
#include "place/online/reserve.h"

enum {
    STARTS_PER_RESCUE = 20 /* so priorities still decide nearly all, however long the queue is */
};

static void note_start(om_placer *placer, const om_live_job *job, int tasks)
{
    int i = 0;
    while (i < placer->starts.count && placer->starts.at[i].job != job->name)
        i++;
    if (i == placer->starts.count)
        om_vector_push(placer->starts, (om_start){.job = job->name});
    placer->starts.at[i].tasks += tasks;
}

/* NULL if none has tasks booked there. */
static om_live_job *booked_job(const om_live_node *node, int skipped)
{
    for (int i = 0; i < node->tenants.count; i++)
        if (node->tenants.at[i]->stay.booked > 0 && skipped-- == 0)
            return node->tenants.at[i]->job;
    return NULL;
}

/* The heartbeat may have shown that the node is not as it was when they were booked. */
static void recheck_bookings(om_placer *placer, om_live_node *node)
{
    if (booked_job(node, 0) && !om_node_is_sound(placer, node)) {
        om_node_evict(placer, node, true);
        om_node_refresh(placer, node);
    }
    for (int kept = 0; booked_job(node, kept);) {
        om_live_job *job = booked_job(node, kept);
        om_gang_mend(placer, job, (om_seat_search){.only_heard = true});
        kept += booked_job(node, kept) == job;
    }
}

static void hand_out_booked(om_placer *placer, om_live_node *node)
{
    for (int i = 0; i < node->tenants.count; i++) {
        om_live_job *job = node->tenants.at[i]->job;
        int tasks = node->tenants.at[i]->stay.booked;
        if (tasks == 0)
            continue;
        om_stay_add(placer, node, job, (om_stay){.promised = tasks, .booked = -tasks});
        note_start(placer, job, tasks);
    }
}

/* The node must have made the job an offer. False if it is all-or-none, and the rest do not fit. */
static bool start(om_placer *placer, om_live_node *node, om_live_job *job)
{
    if (om_job_is_gang(job))
        return om_gang_book(placer, job, node, (om_seat_search){.only_heard = true}, false);
    om_node_seat(placer, node, job, (om_stay){.promised = 1});
    om_job_take_turn(placer, job, 1);
    note_start(placer, job, 1);
    return true;
}

static bool try_to_start(om_placer *placer, om_live_node *node, om_live_job *job)
{
    om_offer offer;
    return !om_choice_offer(placer, node, job, &offer) && start(placer, node, job);
}

/* The job that has waited longest gets a task, or a reservation, whatever its priority. */
static void rescue(om_placer *placer, om_live_node *node)
{
    om_live_job *job = g_queue_peek_head(&placer->waiters);
    if (placer->now - job->since < placer->settings.starve_seconds ||
        placer->totals.handed_out < placer->next_rescue || node->reserved_for)
        return;
    if (!try_to_start(placer, node, job)) {
        om_job_pass_over(placer, job);
        if (!om_reserve_would_help(placer, node, job) || !om_reserve_node(placer, node, job))
            return;
    }
    placer->next_rescue = placer->totals.handed_out + STARTS_PER_RESCUE;
}

static const char *say(om_placer *placer, const char *before, const om_live_job *job,
                       const char *after)
{
    g_string_append(g_string_append(g_string_assign(placer->reason, before), job->name), after);
    return placer->reason->str;
}

static const char *say_rule(om_placer *placer, om_rule rule)
{
    if (rule == OM_RULE_POWER_CAP && !om_placer_knows_watts(placer))
        return OM_UNKNOWN_WATTS;
    g_string_assign(placer->reason, "no waiting task fits, and the nearest breaks the rule ");
    return g_string_append(placer->reason, om_rule_name(rule))->str;
}

/* Returns why it stopped with a slot free and tasks waiting, if it did. */
static const char *fill(om_placer *placer, om_live_node *node)
{
    if (node->group && placer->waiters.length > 0)
        rescue(placer, node);
    while (node->group && placer->waiters.length > 0) {
        om_live_job *holder = node->reserved_for;
        if (holder && !try_to_start(placer, node, holder))
            return say(placer, "the node is kept free until job '", holder, "' fits");
        if (holder)
            continue;

        om_choice choice = om_choose(placer, node);
        if (choice.owed)
            om_reserve_node(placer, node, choice.owed);
        else if (!choice.job && choice.held)
            return say(placer, "job '", choice.held, "' waits for better nodes, which have room");
        else if (!choice.job)
            return say_rule(placer, choice.nearest);
        else if (start(placer, node, choice.job) && !choice.is_concession)
            choice.job->patient_until = placer->now + placer->settings.delay_seconds;
    }
    return NULL;
}

static const char *why_closed(om_placer *placer, const om_live_node *node)
{
    for (int i = 0; i < node->tenants.count; i++) {
        const om_live_job *job = node->tenants.at[i]->job;
        if (!job->kind || !job->kind->is_profiled)
            return say(placer, "nothing starts beside job '", job,
                       job->kind ? "', whose app has no profile" : "' until it is reported");
    }
    return node->is_up ? NULL : "the node is down or draining";
}

om_assignment om_placer_assign(om_placer *placer, const om_heartbeat *heartbeat)
{
    om_live_node *node = g_hash_table_lookup(placer->nodes, heartbeat->node);
    placer->starts.count = 0;
    placer->beats++;
    om_node_take_heartbeat(placer, node, heartbeat);
    double handed_out = placer->totals.handed_out;
    recheck_bookings(placer, node);
    const char *reason = node->group ? fill(placer, node) : why_closed(placer, node);
    hand_out_booked(placer, node);

    if (placer->totals.handed_out == handed_out) {
        int mhz = om_node_best_mhz(placer, node, NULL);
        if (mhz != node->mhz) {
            node->mhz = mhz;
            om_node_refresh(placer, node);
        }
    }
    for (int i = 0; i < placer->starts.count; i++) {
        om_start *each = &placer->starts.at[i];
        om_seat seat =
            om_node_describe(placer, node, om_job_get(placer, each->job), node->mhz, false);
        each->speed = seat.speed;
        each->is_predicted = seat.is_predicted;
    }
    return (om_assignment){placer->starts.at, placer->starts.count, node->mhz, reason};
}
