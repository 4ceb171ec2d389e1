/* Answering a caller that has chosen the task, and asks for the node. */
#include "place/online/gang.h"
#include "place/reason.h"

enum {
    WINDOW = 2048 /* of groups */
};

static void list_seats(om_placer *placer, int limit)
{
    for (int i = 0; i < placer->finds.count && placer->seats.count < limit; i++) {
        const om_offer *offer = &placer->finds.at[i];
        om_seat like = om_node_describe(placer, offer->node, offer->job,
                                        om_node_best_mhz(placer, offer->node, offer->job), true);
        like.score = offer->score;
        om_vector_push(placer->seats, like);
        for (om_live_node *node = offer->node;
             placer->seats.count < limit && (node = om_seats_next(placer, offer, node));) {
            like.node = node->name;
            om_vector_push(placer->seats, like);
        }
    }
}

static bool is_candidate(const om_seat_request *request, const om_live_node *node)
{
    for (int i = 0; i < request->candidate_count; i++)
        if (strcmp(request->candidates[i], node->name) == 0)
            return true;
    return request->candidate_count == 0;
}

/* False if the job has no booked task on a node that may be chosen. */
static bool hand_out_booked(om_placer *placer, om_live_job *job, const om_seat_request *request)
{
    for (GList *link = job->tenants.head; link && ((om_tenant *)link->data)->stay.booked > 0;
         link = link->next) {
        om_live_node *node = ((om_tenant *)link->data)->node;
        if (!is_candidate(request, node) || !om_node_is_sound(placer, node))
            continue;
        om_vector_push(placer->seats, om_node_describe(placer, node, job, node->mhz, false));
        if (!request->is_dry_run)
            om_stay_add(placer, node, job, (om_stay){.promised = 1, .booked = -1});
        return true;
    }
    return false;
}

/* Returns the rule that stands in the way if it leaves no seats. */
static om_rule find_seats(om_placer *placer, om_live_job *job, const om_seat_request *request)
{
    om_seat_search search = {request->limit, WINDOW, false, request->candidates,
                             request->candidate_count};
    if (!request->is_dry_run)
        om_gang_mend(placer, job, search);
    if (hand_out_booked(placer, job, request))
        return OM_RULE_NONE;
    om_rule nearest = om_seats_find(placer, job, search);
    if (placer->finds.count == 0)
        return nearest;
    om_live_node *best = placer->finds.at[0].node;
    list_seats(placer, request->limit);

    if (om_job_is_gang(job) && job->waiting > 1) {
        bool fits = om_gang_book(placer, job, best, search, request->is_dry_run);
        if (!fits || !request->is_dry_run)
            placer->seats.count = 0;
        return fits && (request->is_dry_run || hand_out_booked(placer, job, request))
                   ? OM_RULE_NONE
                   : OM_RULE_ALL_OR_NONE;
    }
    if (!request->is_dry_run) {
        job->gained += job->waiting == 0;
        job->tasks = MAX(job->tasks, job->placed + job->unseen + 1);
        om_node_seat(placer, best, job, (om_stay){.promised = 1});
        om_job_take_turn(placer, job, 1);
    }
    return OM_RULE_NONE;
}

om_seats om_placer_place(om_placer *placer, const om_seat_request *request)
{
    om_live_job *job = g_hash_table_lookup(placer->jobs, request->job);
    placer->seats.count = 0;
    if (!job->kind->is_profiled)
        return (om_seats){.reason = "not now: its app has no profile"};
    om_rule rule = find_seats(placer, job, request);
    if (rule == OM_RULE_POWER_CAP && !om_placer_knows_watts(placer))
        return (om_seats){.reason = OM_UNKNOWN_WATTS};
    if (rule == OM_RULE_STATE && placer->expecting.length > 0)
        return (om_seats){
            .reason = "not now: tasks are said to run on nodes that have not listed theirs"};
    return (om_seats){placer->seats.at, placer->seats.count,
                      rule ? om_reason_text((om_reason){.rule = rule}) : NULL};
}
