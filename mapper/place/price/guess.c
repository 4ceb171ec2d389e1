/* Heuristic pricing: grow a mix greedily around each task class, then swap its members. */
#include <oppmap/limits.h>

#include "place/price/hunt.h"

enum {
    MOST_RETRIES = 4,
    MOST_PASSES = 4
};

static const double IMPROVEMENT = 1e-10;
static const double MEASURED_WORK = 2e7;

typedef struct {
    om_pricer *pricer;
    om_market *market;
    bool checks_rules; /* whether there are rules that the market does not see */
    om_draft draft;
    double profit;
    double *profits;
} guesser;

/* Of the classes that raise the profit, the one that does so most for its slots; -1 if none
 * does. */
static int best_class(const guesser *state)
{
    const om_market *market = state->market;
    const double *profits = state->profits;
    double enough = state->profit + IMPROVEMENT;
    double most = market->sizes ? -INFINITY : enough;
    int best = -1;
    for (int c = 0; c < market->class_count; c++) {
        double net =
            market->sizes ? profits[c] - market->slot_price * market->sizes[c] : profits[c];
        if (net > most && profits[c] > enough) {
            most = net;
            best = c;
        }
    }
    return best;
}

static bool has_room(const guesser *state)
{
    const om_market *market = state->market;
    double taken = market->sizes ? 0 : state->draft.tasks;
    for (int i = 0; i < state->draft.size && market->sizes; i++)
        taken += state->draft.shares[i].count * market->sizes[state->draft.shares[i].id];
    return taken < market->slots;
}

static bool is_allowed(const guesser *state)
{
    om_score score;
    double speeds[OM_MAX_SLOTS];
    return !state->checks_rules ||
           !om_problem_score(state->pricer->problem, om_market_mix(state->market, &state->draft),
                             &score, speeds);
}

/* Adds the best task, if that brings the draft's profit above what it has had. */
static bool add_best(guesser *state)
{
    int tasks = state->draft.tasks + 1;
    om_market_extend(state->market, &state->draft, (om_reach){tasks, tasks, 0}, state->profits);
    for (int retry = 0; retry < MOST_RETRIES; retry++) {
        int best = best_class(state);
        if (best < 0)
            return false;
        om_draft_add(&state->draft, best, 1);
        if (is_allowed(state)) {
            state->profit = state->profits[best];
            return true;
        }
        om_draft_add(&state->draft, best, -1);
        state->profits[best] = -INFINITY;
    }
    return false;
}

static void grow(guesser *state)
{
    while (has_room(state) && add_best(state))
        continue;
}

/* Takes a task out, and fills the room anew. Keeps the result only if it is better. */
static bool replace(guesser *state, int task_class)
{
    om_share shares[OM_MAX_SLOTS];
    om_draft before = state->draft;
    double profit = state->profit;
    memcpy(shares, before.shares, before.size * sizeof *shares);
    om_draft_add(&state->draft, task_class, -1);
    /* Several small tasks may beat a large one though none does alone. */
    bool is_large = state->market->sizes && state->market->sizes[task_class] > 1;
    if (is_large)
        state->profit = -INFINITY;
    if (add_best(state) && is_large)
        grow(state);
    if (state->profit > profit + IMPROVEMENT / 2)
        return true;
    memcpy(before.shares, shares, before.size * sizeof *shares);
    state->draft = before;
    state->profit = profit;
    return false;
}

/* Keeps one task of class `kept`, so that each class gets a mix of its own. */
static bool swap_members(guesser *state, int kept)
{
    bool improved = false;
    for (int i = 0; i < state->draft.size; i++)
        if (state->draft.shares[i].id != kept || state->draft.shares[i].count > 1)
            improved |= replace(state, state->draft.shares[i].id);
    return improved;
}

static void improve(guesser *state, int kept)
{
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        grow(state);
        if ((kept >= 0 && state->draft.tasks <= 2) || !swap_members(state, kept))
            break;
    }
    om_pricer *pricer = state->pricer;
    int k = state->market->node_class;
    double to_beat = kept >= 0 ? om_pricer_find(pricer, k, kept)->surplus : 0;
    if (state->profit - pricer->prices->node[k] > to_beat)
        om_pricer_offer(pricer, om_market_mix(state->market, &state->draft));
}

static void enter(guesser *state, om_market *market)
{
    const om_problem *problem = state->pricer->problem;
    bool is_lowered = market->setting != om_problem_clocks(problem, market->node_class).top;
    state->market = market;
    state->checks_rules = problem->terms.belief != problem->terms.rates ||
                          (is_lowered && problem->terms.max_clock_loss < 1);
}

static void grow_each_class(guesser *state)
{
    const om_market *market = state->market;
    om_pricer *pricer = state->pricer;
    double rest = market->base + (market->slots - 1) * MAX(0, market->best_promise) -
                  pricer->prices->node[market->node_class];
    for (int c = 0; c < market->class_count; c++) {
        if (!(market->promise[c] + rest > om_pricer_find(pricer, market->node_class, c)->surplus))
            continue;
        if (market->slots > 2 && om_deadline_passed(pricer->deadline))
            return;
        state->draft.size = state->draft.tasks = 0;
        om_draft_add(&state->draft, c, 1);
        state->profit = market->most_load[c] >= 0
                            ? market->base + market->earning[c] - market->cost[c]
                            : -INFINITY;
        improve(state, c);
    }
}

static void vary_seed(guesser *state, om_mix seed)
{
    om_pricer *pricer = state->pricer;
    if (seed.size == 0)
        return;
    int top = om_problem_clocks(pricer->problem, seed.node_class).top;
    enter(state, &pricer->markets.at[pricer->first_market[seed.node_class] + seed.setting - top]);
    if (state->market->slots <= 2 || pricer->nodes_left[seed.node_class] == 0)
        return;
    state->draft.size = state->draft.tasks = 0;
    for (int i = 0; i < seed.size; i++) {
        if (seed.shares[i].count > pricer->tasks_left[seed.shares[i].id])
            return;
        om_draft_add(&state->draft, seed.shares[i].id, seed.shares[i].count);
    }
    state->profit = om_pricer_offer(pricer, seed);
    improve(state, -1);
}

static void offer(om_hunt *hunt, om_mix mix)
{
    om_pricer_offer(hunt->pricer, mix);
}

void om_pricer_guess(om_pricer *pricer, const om_layout *seeds)
{
    om_share shares[OM_MAX_SLOTS];
    g_autofree double *profits = g_new(double, pricer->problem->tasks.count + 1);
    guesser state = {.pricer = pricer, .draft.shares = shares, .profits = profits};
    for (int m = 0; m < pricer->markets.count; m++) {
        om_market *market = &pricer->markets.at[m];
        if (pricer->nodes_left[market->node_class] == 0)
            continue;
        enter(&state, market);
        grow_each_class(&state);
        om_hunt hunt = {pricer, pricer->prices->node[market->node_class], MEASURED_WORK, 0, offer,
                        NULL};
        om_hunt_measured(&hunt, market);
    }
    for (int g = 0; g < seeds->groups.count && !om_deadline_passed(pricer->deadline); g++)
        vary_seed(&state, om_layout_mix(seeds, g));
}
