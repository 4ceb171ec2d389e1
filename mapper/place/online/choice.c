#include "place/online/choice.h"

enum {
    MOST_OFFERS = 128,      /* to weigh for one slot, from the strongest claims */
    BAR_OFFERS = 64,        /* to add up room in */
    BAR_WINDOW = 256,       /* of groups */
    GROUPS_PER_CHANGE = 32, /* to look at for bars, on average, for each change in the cluster */
    MOST_NEW_BARS = 4,      /* for one slot, unless groups are few */
};

static const double BAR_SECONDS = 0.5;
static const double WORTH_WAITING_FOR = 0.01;  /* in score */
static const double WORTH_RESERVING_FOR = 0.1; /* in claim */

typedef struct {
    om_placer *placer;
    om_live_node *node;
    om_choice choice;
    int new_bars;
} chooser;

static bool is_saturated(const om_placer *placer)
{
    return placer->waiting_slots > placer->totals.free_slots;
}

static bool is_overdue(const om_placer *placer, const om_live_job *job)
{
    return placer->now - job->since >= placer->settings.delay_seconds;
}

om_rule om_choice_offer(om_placer *placer, om_live_node *node, om_live_job *job, om_offer *offer)
{
    om_rule rule = om_node_offer(placer, node, job, offer);
    return !rule && om_job_is_gang(job) && !om_gang_may_fit(placer, job) ? OM_RULE_ALL_OR_NONE
                                                                         : rule;
}

static void weigh_kind(chooser *state, const om_kind *kind)
{
    om_offer offer;
    om_rule rule = om_choice_offer(state->placer, state->node, kind->first, &offer);
    /* A neighbour may avoid one job of a kind and not the next. */
    for (GSequenceIter *next = kind->first->place;
         rule == OM_RULE_AVOID && !g_sequence_iter_is_end(next = g_sequence_iter_next(next));)
        rule = om_choice_offer(state->placer, state->node, g_sequence_get(next), &offer);
    if (!rule) {
        om_vector_push(state->placer->offers, offer);
        return;
    }
    state->choice.nearest = MAX(state->choice.nearest, rule);
    if (!state->choice.owed && is_overdue(state->placer, kind->first) &&
        om_reserve_would_help(state->placer, state->node, kind->first))
        state->choice.owed = kind->first;
}

/* The score that every waiting task of the job's kind could get elsewhere; -INFINITY if there is
 * not room for all. */
static double find_bar(om_placer *placer, om_live_job *job)
{
    double wanted = job->kind->waiting;
    om_seats_find(placer, job,
                  (om_seat_search){(int)MIN(wanted, BAR_OFFERS), BAR_WINDOW, .only_heard = true});
    for (int i = 0; i < placer->finds.count; i++) {
        const om_offer *offer = &placer->finds.at[i];
        int each =
            MIN(offer->node->free_slots / job->kind->rules.slots, job->kind->rules.max_per_node);
        wanted -= (double)each * (offer->is_alone ? 1 : offer->node->group->nodes.length);
        if (wanted <= 0)
            return offer->score;
    }
    return -INFINITY;
}

/* A search costs far more than a heartbeat should, so in a large cluster a bar is used many times.
 */
static double bar_of(chooser *state, om_live_job *job)
{
    om_placer *placer = state->placer;
    om_kind *kind = job->kind;
    int groups = MIN(placer->empty_groups.count + placer->busy_groups.count, BAR_WINDOW);
    bool is_cheap = groups <= GROUPS_PER_CHANGE / 2;
    gint64 changes_to_wait = (gint64)placer->waiting_kinds * groups / GROUPS_PER_CHANGE;
    bool is_stale = placer->changes - kind->bar_at_change > changes_to_wait ||
                    placer->now - kind->bar_at_seconds > BAR_SECONDS;
    if (is_cheap || (is_stale && state->new_bars++ < MOST_NEW_BARS)) {
        kind->bar = find_bar(placer, job);
        kind->bar_at_change = placer->changes;
        kind->bar_at_seconds = placer->now;
    }
    return kind->bar;
}

/* Shares and turns count only where jobs compete. If there is room for all, each goes where it is
 * best. */
static void add_claims(om_placer *placer)
{
    om_offers *offers = &placer->offers;
    bool do_compete = is_saturated(placer);
    for (int i = 0; i < offers->count && !do_compete; i++)
        do_compete = is_overdue(placer, offers->at[i].job);
    for (int i = 0; i < offers->count; i++)
        offers->at[i].merit =
            offers->at[i].score + (do_compete ? om_job_claim(placer, offers->at[i].job) : 0);
}

static void pick(chooser *state)
{
    om_placer *placer = state->placer;
    om_offers *offers = &placer->offers;
    bool may_hold = !is_saturated(placer) && placer->settings.delay_seconds > 0;
    add_claims(placer);
    while (offers->count > 0) {
        om_offer *best = offers->at;
        for (int i = 1; i < offers->count; i++)
            best = offers->at[i].merit > best->merit ? &offers->at[i] : best;
        bool is_poor = may_hold && best->score + WORTH_WAITING_FOR < bar_of(state, best->job);
        if (!is_poor || placer->now >= best->job->patient_until) {
            state->choice.job = best->job;
            state->choice.is_concession = is_poor;
            return;
        }
        state->choice.held = best->job;
        *best = offers->at[--offers->count];
    }
}

om_choice om_choose(om_placer *placer, om_live_node *node)
{
    chooser state = {.placer = placer, .node = node};
    GSequenceIter *next = g_sequence_get_begin_iter(placer->queue);
    while (!state.choice.job && !g_sequence_iter_is_end(next)) {
        double priority = ((om_kind *)g_sequence_get(next))->priority;
        placer->offers.count = 0;
        for (om_kind *kind; placer->offers.count < MOST_OFFERS && !g_sequence_iter_is_end(next) &&
                            (kind = g_sequence_get(next))->priority == priority;
             next = g_sequence_iter_next(next))
            weigh_kind(&state, kind);
        pick(&state);
    }

    const om_live_job *owed = state.choice.owed;
    const om_live_job *job = state.choice.job;
    if (owed &&
        (!job || (owed->kind->priority == job->kind->priority &&
                  om_job_claim(placer, owed) < om_job_claim(placer, job) + WORTH_RESERVING_FOR)))
        state.choice.owed = NULL;
    return state.choice;
}
