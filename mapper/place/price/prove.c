/* Exact pricing. Where that is out of reach, the tightest relaxation that the work allows. */
#include "place/price/hunt.h"

/* Below this many partial mixes, a relaxation would save nothing. */
static const double FEW_MIXES = 4000;

/* The mixes of one size in one market. */
typedef struct {
    om_market *market;
    int tasks;
    int sample; /* the size of the samples that gave the bound */
    double bound;
} suspect;

static int next_sample(const suspect *doubt)
{
    double partial_mixes = 1;
    for (int i = 1; i < doubt->tasks && partial_mixes <= FEW_MIXES; i++)
        partial_mixes *= (doubt->market->class_count + i - 1.0) / i;
    if (partial_mixes <= FEW_MIXES && doubt->tasks <= OM_DEEPEST_HUNT)
        return doubt->tasks;
    return MIN(doubt->tasks, doubt->sample + 1 + doubt->sample / 8);
}

/* Hunting down to half the best surplus finds the best mix and a good number of runners-up. */
static void keep(om_hunt *hunt, om_mix mix)
{
    double profit = om_pricer_offer(hunt->pricer, mix);
    hunt->threshold =
        MAX(hunt->threshold, (profit + hunt->pricer->prices->node[mix.node_class]) / 2);
}

static void examine(om_hunt *hunt, suspect *doubt)
{
    int sample = next_sample(doubt);
    double bound = om_hunt_bound(hunt, doubt->market, doubt->tasks, sample);
    if (hunt->work >= 0) {
        doubt->sample = sample;
        doubt->bound = MIN(doubt->bound, bound);
    }
}

/* Only the highest bound matters, so all work goes to whichever suspect has it. */
static double prove_node_class(om_hunt *hunt, int node_class)
{
    om_pricer *pricer = hunt->pricer;
    OM_VECTOR(suspect) suspects = {0};
    for (int m = pricer->first_market[node_class]; m < pricer->first_market[node_class + 1]; m++) {
        om_market *market = &pricer->markets.at[m];
        om_hunt_measured(hunt, market);
        for (int tasks = 1; tasks <= market->slots; tasks++)
            om_vector_push(suspects,
                           (suspect){market, tasks, 1, om_market_first_bound(market, tasks)});
    }
    double bound = hunt->work < 0 ? INFINITY : hunt->threshold;
    while (hunt->work >= 0) {
        suspect *worst = NULL;
        for (int i = 0; i < suspects.count; i++)
            if (!worst || suspects.at[i].bound > worst->bound)
                worst = &suspects.at[i];
        bound = MAX(hunt->threshold, worst ? worst->bound : -INFINITY);
        if (!worst || bound <= hunt->threshold || !om_hunt_spend(hunt, suspects.count))
            break;
        examine(hunt, worst);
    }
    g_free(suspects.at);
    return MAX(bound, pricer->best_profit[node_class]);
}

bool om_pricer_prove(om_pricer *pricer, double tolerance, double work, double *profits)
{
    int count = pricer->problem->nodes.count;
    bool complete = true;
    for (int k = 0; k < count; k++) {
        double price = pricer->prices->node[k];
        double share = work / (count - k);
        om_hunt hunt = {pricer, MAX(price + tolerance, (price + pricer->best_profit[k]) / 2),
                        share,  0,
                        keep,   NULL};
        profits[k] = prove_node_class(&hunt, k);
        complete &= hunt.work >= 0;
        work -= share - MAX(0, hunt.work);
    }
    return complete;
}

typedef struct {
    om_layout *mixes;
    om_keys index;
    int most;
} listing;

static void list(om_hunt *hunt, om_mix mix)
{
    listing *state = hunt->context;
    if (om_pricer_offer(hunt->pricer, mix) > hunt->threshold)
        om_layout_merge(state->mixes, &state->index, mix, 1);
    if (state->mixes->groups.count > state->most)
        hunt->work = -1;
}

bool om_pricer_list(om_pricer *pricer, const double *thresholds, int most, double work,
                    om_layout *mixes)
{
    listing state = {.mixes = mixes, .most = most};
    om_hunt hunt = {.pricer = pricer, .work = work, .visit = list, .context = &state};
    om_layout_reset(mixes);
    for (int m = 0; m < pricer->markets.count && hunt.work >= 0; m++) {
        om_market *market = &pricer->markets.at[m];
        hunt.threshold = thresholds[market->node_class];
        om_hunt_measured(&hunt, market);
        for (int tasks = 1; tasks <= market->slots; tasks++)
            if (om_market_first_bound(market, tasks) > hunt.threshold)
                om_hunt_mixes(&hunt, market, tasks);
    }
    om_keys_clear(&state.index);
    return hunt.work >= 0;
}
