#include "place/online/choice.h"
#include "place/online/gang.h"
#include "place/online/reserve.h"

enum {
    MOST_OFFERS = 64,     /* to weigh for one slot, from the strongest claims */
    MOST_KINDS = 1024,    /* to go through if none of those starts */
    BAR_OFFERS = 64,      /* to add up room in */
    BAR_WINDOW = 256,     /* of groups */
    FEW_GROUPS = 16,      /* for which every change brings a new bar */
    GROUPS_PER_BEAT = 32, /* to look at for bars, on average, at each heartbeat */
    MOST_NEW_BARS = 4,    /* for one slot, unless groups are few */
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

/* Replaces a guess by the kind's true offer. False if it has none. */
static bool make_sure(chooser *state, om_offer *offer)
{
    om_live_job *first = offer->job;
    double claim = offer->claim;
    om_rule rule = om_choice_offer(state->placer, state->node, first, offer);
    /* A neighbour may avoid one job of a kind and not the next. */
    for (GSequenceIter *next = first->place;
         rule == OM_RULE_AVOID && !g_sequence_iter_is_end(next = g_sequence_iter_next(next));)
        rule = om_choice_offer(state->placer, state->node, g_sequence_get(next), offer);
    offer->claim = claim;
    state->choice.nearest = MAX(state->choice.nearest, rule);
    if (rule && !state->choice.owed && is_overdue(state->placer, first) &&
        om_reserve_would_help(state->placer, state->node, first))
        state->choice.owed = first;
    return !rule;
}

static void weigh_kind(chooser *state, const om_kind *kind)
{
    om_placer *placer = state->placer;
    om_offer offer = {.job = kind->first,
                      .score = om_group_ceiling(placer, state->node->group, kind),
                      .is_guess = true};
    /* Whether such a job fits decides whether claims count. */
    bool matters = !is_saturated(placer) && is_overdue(placer, kind->first);
    if (!matters || make_sure(state, &offer))
        om_vector_push(placer->offers, offer);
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
        /* Never above the ceiling, or the job would be held back from that very place. */
        if (wanted <= 0)
            return MIN(offer->score, om_group_ceiling(placer, offer->node->group, job->kind));
    }
    return -INFINITY;
}

/* A search costs far more than a heartbeat should, so in a large cluster a bar is used many
 * times. */
static double bar_of(chooser *state, om_live_job *job)
{
    om_placer *placer = state->placer;
    om_kind *kind = job->kind;
    int groups = MIN(placer->empty_groups.count + placer->busy_groups.count, BAR_WINDOW);
    gint64 beats_to_wait = (gint64)placer->waiting_kinds * groups / GROUPS_PER_BEAT;
    bool is_due = placer->beats - kind->bar_at_beat > beats_to_wait ||
                  placer->now - kind->bar_at_seconds > BAR_SECONDS;
    if (placer->changes != kind->bar_at_change &&
        (groups <= FEW_GROUPS || (is_due && state->new_bars++ < MOST_NEW_BARS))) {
        kind->bar = find_bar(placer, job);
        kind->bar_at_change = placer->changes;
        kind->bar_at_beat = placer->beats;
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
    for (int i = 0; i < offers->count && do_compete; i++)
        offers->at[i].claim = om_job_claim(placer, offers->at[i].job);
}

static om_offer *best_offer(const om_offers *offers)
{
    om_offer *best = offers->at;
    for (om_offer *offer = best + 1; offer < offers->at + offers->count; offer++)
        best = offer->score + offer->claim > best->score + best->claim ? offer : best;
    return best;
}

static void pick(chooser *state)
{
    om_placer *placer = state->placer;
    om_offers *offers = &placer->offers;
    bool may_hold = !is_saturated(placer) && placer->settings.delay_seconds > 0;
    add_claims(placer);
    while (offers->count > 0) {
        om_offer *best = best_offer(offers);
        bool is_poor = may_hold && best->score + WORTH_WAITING_FOR < bar_of(state, best->job);
        bool is_held = is_poor && placer->now < best->job->patient_until;
        if (!is_held && !best->is_guess) {
            state->choice.job = best->job;
            state->choice.is_concession = is_poor;
            return;
        }
        state->choice.held = is_held ? best->job : state->choice.held;
        if (is_held || !make_sure(state, best))
            *best = offers->at[--offers->count];
    }
}

/* Goes down the queue from a position until a job is chosen, or it has seen its fill. */
static void look_from(chooser *state, int position)
{
    om_placer *placer = state->placer;
    GSequenceIter *next = g_sequence_get_iter_at_pos(placer->queue, position);
    for (int seen = 0; !state->choice.job && !g_sequence_iter_is_end(next) && seen < MOST_KINDS;) {
        double priority = ((om_kind *)g_sequence_get(next))->priority;
        int last = seen + MOST_OFFERS;
        placer->offers.count = 0;
        for (om_kind *kind; seen < last && !g_sequence_iter_is_end(next) &&
                            (kind = g_sequence_get(next))->priority == priority;
             next = g_sequence_iter_next(next), seen++)
            weigh_kind(state, kind);
        pick(state);
    }
}

om_choice om_choose(om_placer *placer, om_live_node *node)
{
    chooser state = {.placer = placer, .node = node};
    look_from(&state, 0);
    /* Jobs that cannot start must not hide the rest, which each node gets to see a part at a
     * time. */
    int parts = (placer->waiting_kinds - 1) / MOST_KINDS;
    if (!state.choice.job && parts > 0)
        look_from(&state, MOST_KINDS * (1 + (int)(node->looks++ % parts)));

    const om_live_job *owed = state.choice.owed;
    const om_live_job *job = state.choice.job;
    if (owed &&
        (!job || (owed->kind->priority == job->kind->priority &&
                  om_job_claim(placer, owed) < om_job_claim(placer, job) + WORTH_RESERVING_FOR)))
        state.choice.owed = NULL;
    return state.choice;
}
