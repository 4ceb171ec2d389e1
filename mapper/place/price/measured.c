/* A measured mix names apps. Its speeds and watts are fixed, so the profit of giving each of its
 * places to a task class is a plain sum. */
#include <oppmap/limits.h>

#include "place/price/hunt.h"

enum {
    MIX_COST = 100
};

typedef struct {
    om_hunt *hunt;
    om_market *market;
    const om_share *apps;
    int app_count;
    double speeds[OM_MAX_SLOTS];
    double best_from[OM_MAX_SLOTS + 1]; /* the most that the shares from each one on could earn */
    om_share shares[OM_MAX_SLOTS];
    om_draft draft;
} casting;

static double task_profit(const casting *state, int member, int task_class)
{
    const om_prices *prices = state->hunt->pricer->prices;
    double worth = state->market->problem->tasks.at[task_class].worth;
    return (prices->value * worth + prices->speed[task_class]) * state->speeds[member] *
               state->market->locality[task_class] -
           state->market->cost[task_class];
}

static const int *classes_of(const casting *state, int member, int *count)
{
    const om_buckets *classes = &state->hunt->pricer->classes_by_app;
    *count = om_buckets_size(classes, state->apps[member].id);
    return om_buckets_get(classes, state->apps[member].id);
}

static double best_task_profit(const casting *state, int member)
{
    int count = 0;
    const int *classes = classes_of(state, member, &count);
    double best = -INFINITY;
    for (int i = 0; i < count; i++)
        best = MAX(best, task_profit(state, member, classes[i]));
    return best;
}

/* Gives the `places` left of share `member` to its app's classes, from the `next` of them on. */
static void cast(casting *state, int member, int places, int next, double profit)
{
    if (places == 0) {
        if (!(profit + state->best_from[++member] > state->hunt->threshold))
            return;
        if (member == state->app_count) {
            state->hunt->visit(state->hunt, om_market_mix(state->market, &state->draft));
            return;
        }
        places = state->apps[member].count;
        next = 0;
    }
    int count = 0;
    const int *classes = classes_of(state, member, &count);
    for (int i = next; i < count; i++) {
        int c = classes[i];
        int most = MIN(places, state->market->room[c]);
        for (int taken = most; taken > 0 && om_hunt_spend(state->hunt, MIX_COST); taken--) {
            om_draft_add(&state->draft, c, taken);
            cast(state, member, places - taken, i + 1,
                 profit + taken * task_profit(state, member, c));
            om_draft_add(&state->draft, c, -taken);
        }
    }
}

static void hunt_one(casting *state, int mix)
{
    const om_problem *problem = state->market->problem;
    const om_prices *prices = state->hunt->pricer->prices;
    const om_rates *rates = problem->terms.rates;
    double watt = prices->ratio + prices->cap;
    double watts = 0;
    if (watt == 0 && rates->measured.at[mix].first_speed < 0)
        return;
    state->apps = om_rates_measured_apps(rates, mix, &state->app_count);
    if (!om_rates_evaluate(rates, state->market->setting, state->apps, state->app_count,
                           state->speeds, watt > 0 ? &watts : NULL))
        return;
    state->best_from[state->app_count] = 0;
    for (int i = state->app_count - 1; i >= 0; i--)
        state->best_from[i] =
            state->best_from[i + 1] + state->apps[i].count * best_task_profit(state, i);
    double empty_watts = om_problem_node_empty_watts(problem, state->market->node_class);
    cast(state, -1, 0, 0, -watt * (watts - empty_watts) - state->market->move_charge);
}

void om_hunt_measured(om_hunt *hunt, om_market *market)
{
    const om_ints *mixes = &market->problem->terms.rates->settings[market->setting].measured;
    if (mixes->count == 0 || isinf(market->best_promise))
        return;
    g_autofree casting *state = g_new(casting, 1);
    state->hunt = hunt;
    state->market = market;
    state->draft = (om_draft){state->shares, 0, 0};
    for (int i = 0; i < mixes->count && om_hunt_spend(hunt, 0); i++)
        hunt_one(state, mixes->at[i]);
}
