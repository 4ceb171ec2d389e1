/* Branch and bound over mixes, with classes in rising order so that each mix is met once. */
#include "place/price/hunt.h"

enum {
    CALL_COST = 40,
    VISIT_COST = 150
};

typedef struct {
    om_hunt *hunt;
    om_market *market;
    int tasks, sample;
    double best_sample;
    om_draft draft;
    double *profits; /* for each depth, a row of profits and a row of their running maximum */
} descent;

static double threshold(const descent *state)
{
    return MAX(state->hunt->threshold, state->best_sample);
}

static void finish(descent *state, const double *profits, int first)
{
    for (int c = first; c < state->market->class_count; c++) {
        if (!(profits[c] > threshold(state)))
            continue;
        if (state->sample < state->tasks) {
            state->best_sample = profits[c];
        } else if (om_hunt_spend(state->hunt, VISIT_COST)) {
            om_draft_add(&state->draft, c, 1);
            state->hunt->visit(state->hunt, om_market_mix(state->market, &state->draft));
            om_draft_add(&state->draft, c, -1);
        }
    }
}

static void descend(descent *state, int first)
{
    int count = state->market->class_count;
    om_draft *draft = &state->draft;
    if (!om_hunt_spend(state->hunt, (double)(count - first + CALL_COST) * (draft->size + 1)))
        return;
    double *profits = state->profits + (size_t)2 * count * draft->tasks;
    om_market_extend(state->market, draft, (om_reach){state->tasks, state->sample, first}, profits);
    int later = state->sample - draft->tasks - 1;
    if (later == 0) {
        finish(state, profits, first);
        return;
    }

    double *best_from = profits + count;
    best_from[count - 1] = profits[count - 1];
    for (int c = count - 2; c >= first; c--)
        best_from[c] = MAX(profits[c], best_from[c + 1]);
    /* From the last class back, as small subtrees come first and raise the threshold cheaply. */
    for (int c = count - 1; c >= first && state->hunt->work >= 0; c--) {
        if (!(profits[c] + later * best_from[c] > (later + 1) * threshold(state)))
            continue;
        om_draft_add(draft, c, 1);
        descend(state, c);
        om_draft_add(draft, c, -1);
    }
}

double om_hunt_bound(om_hunt *hunt, om_market *market, int tasks, int sample)
{
    om_share shares[OM_DEEPEST_HUNT];
    g_autofree double *profits = g_new(double, (size_t)2 * market->class_count * sample + 1);
    descent state = {hunt, market, tasks, sample, -INFINITY, {shares, 0, 0}, profits};
    if (sample > OM_DEEPEST_HUNT)
        hunt->work = -1;
    else if (market->class_count > 0)
        descend(&state, 0);
    return threshold(&state);
}

void om_hunt_mixes(om_hunt *hunt, om_market *market, int tasks)
{
    om_hunt_bound(hunt, market, tasks, tasks);
}
