#include "place/online/seats.h"

typedef struct {
    om_placer *placer;
    om_live_job *job;
    om_seat_search search;
    om_rule nearest;
} seeker;

/* Ties go to the offer that was found first. */
static void keep(seeker *state, om_offer offer)
{
    om_offers *finds = &state->placer->finds;
    if (finds->count < state->search.limit)
        om_vector_push(*finds, offer);
    else if (offer.score <= finds->at[finds->count - 1].score)
        return;
    int at = finds->count - 1;
    for (; at > 0 && finds->at[at - 1].score < offer.score; at--)
        finds->at[at] = finds->at[at - 1];
    finds->at[at] = offer;
}

static bool is_kept(const seeker *state, const om_live_node *node)
{
    const om_offers *finds = &state->placer->finds;
    for (int i = 0; i < finds->count; i++)
        if (finds->at[i].node == node)
            return true;
    return false;
}

static bool try_node(seeker *state, const char *name)
{
    om_live_node *node = g_hash_table_lookup(state->placer->nodes, name);
    if (!node || (state->search.only_heard && !node->is_heard))
        return false;
    om_offer offer;
    om_rule rule = om_node_offer(state->placer, node, state->job, &offer);
    state->nearest = MAX(state->nearest, rule);
    if (!rule && !is_kept(state, node))
        keep(state, offer);
    return !rule;
}

/* The nodes that a job prefers are not like the rest of their groups, and are tried one by one. */
static om_live_node *first_taker(om_placer *placer, const om_live_job *job, GList *link,
                                 om_rule *nearest)
{
    for (; link; link = link->next) {
        placer->nodes_tried++;
        om_rule rule = om_node_bars(link->data, job);
        *nearest = MAX(*nearest, rule);
        if (!rule && om_job_class(job, link->data) == om_job_usual_class(job))
            return link->data;
    }
    return NULL;
}

om_live_node *om_seats_next(om_placer *placer, const om_offer *offer, om_live_node *node)
{
    return offer->is_alone
               ? NULL
               : first_taker(placer, offer->job, node->in_group.next, &(om_rule){OM_RULE_NONE});
}

static bool try_group(seeker *state, om_open_group *group)
{
    if (state->search.only_heard && !group->is_heard)
        return false;
    const om_offers *finds = &state->placer->finds;
    if (finds->count == state->search.limit &&
        om_group_ceiling(state->placer, group, state->job->kind) <
            finds->at[finds->count - 1].score)
        return true;
    om_offer offer = {.job = state->job};
    om_rule rule =
        om_group_offer(state->placer, group, om_job_usual_class(state->job), &offer.score);
    state->nearest = MAX(state->nearest, rule);
    offer.node =
        rule ? NULL : first_taker(state->placer, state->job, group->nodes.head, &state->nearest);
    if (!offer.node)
        return false;
    /* So that the job's next task does not have to get past the same nodes. */
    while (group->nodes.head->data != offer.node)
        g_queue_push_tail_link(&group->nodes, g_queue_pop_head_link(&group->nodes));
    keep(state, offer);
    return true;
}

static void try_groups(seeker *state, const om_open_groups *groups)
{
    int window = state->search.window;
    guint first = groups->count > window ? state->placer->next_group : 0;
    int tried = 0;
    for (int found = 0; tried < groups->count && found < window; tried++)
        found += try_group(state, groups->at[(first + tried) % groups->count]);
    if (tried < groups->count)
        state->placer->next_group += tried;
}

om_rule om_seats_find(om_placer *placer, om_live_job *job, om_seat_search search)
{
    seeker state = {placer, job, search, OM_RULE_NONE};
    placer->finds.count = 0;
    for (int i = 0; i < search.candidate_count; i++)
        try_node(&state, search.candidates[i]);
    if (search.candidate_count == 0) {
        for (int i = 0, found = 0; i < om_keys_count(&job->prefers) && found < search.window; i++)
            found += try_node(&state, om_names_get(&job->prefers, i));
        try_groups(&state, &placer->empty_groups);
        try_groups(&state, &placer->busy_groups);
    }
    if (state.nearest)
        return state.nearest;
    return placer->totals.nodes_up > 0 && search.candidate_count == 0 ? OM_RULE_SLOTS
                                                                      : OM_RULE_STATE;
}
