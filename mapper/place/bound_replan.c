/* What staying put costs. The relaxed LP lets every node earn the best profit of its class, but a
 * node earns that only by changing, and changes are priced and limited. */
#include <oppmap/limits.h>

#include "place/bound.h"

typedef struct {
    double gain; /* from changing one node, before paying for moves */
    int nodes;
    bool needs_departure;
} prospect;

typedef OM_VECTOR(prospect) prospect_list;

static int compare_prospects(const void *a, const void *b)
{
    return OM_COMPARE(((const prospect *)b)->gain, ((const prospect *)a)->gain);
}

static double profit_as_it_is(const om_merge *merge, const om_prices *prices, om_mix residents)
{
    om_share shares[OM_MAX_SLOTS];
    double speeds[OM_MAX_SLOTS];
    om_mix mix = om_merge_lift_mix(merge, residents, shares);
    om_clocks clocks = om_problem_clocks(&merge->coarse, mix.node_class);
    double best = mix.size == 0 ? 0 : -INFINITY;
    for (mix.setting = clocks.top; mix.setting < clocks.end && mix.size > 0; mix.setting++) {
        om_score score;
        if (!om_problem_score(&merge->coarse, mix, &score, speeds))
            best = fmax(best, om_prices_profit(prices, mix, score, speeds));
    }
    return best;
}

/* Lists the nodes that could gain by changing, and returns what all nodes forgo by not changing. */
static double list_prospects(const om_merge *merge, const om_prices *prices, const double *profits,
                             prospect_list *prospects)
{
    const om_problem *fine = merge->fine;
    double forgone = 0;
    for (int k = 0; k < fine->nodes.count; k++) {
        const om_node_class *node = &fine->nodes.at[k];
        om_share shares[OM_MAX_SLOTS];
        om_mix residents = om_problem_residents(fine, k, shares);
        int free_slots = om_problem_machine(fine, k)->slots;
        bool can_leave = false;
        for (int r = 0; r < residents.size; r++) {
            free_slots -= shares[r].count * om_problem_rules(fine, shares[r].id)->slots;
            can_leave |= shares[r].count > fine->residents.at[node->first_resident + r].pinned;
        }
        double gain = profits[merge->node_class[k]] - profit_as_it_is(merge, prices, residents);
        bool can_enter = free_slots > 0 && node->state == OM_UP;
        if (!isfinite(gain) || gain <= 0)
            continue;
        forgone += node->nodes * gain;
        if (can_leave || can_enter)
            om_vector_push(*prospects, (prospect){gain, node->nodes, !can_enter});
    }
    om_vector_sort(*prospects, compare_prospects);
    return forgone;
}

double om_bound_inertia(const om_merge *merge, const om_prices *prices, const double *profits,
                        double move_cost)
{
    prospect_list prospects = {0};
    double forgone = list_prospects(merge, prices, profits, &prospects);
    double moves = om_problem_most_moves(merge->fine);
    double newcomers = om_problem_newcomers(merge->fine);

    /* Two ways to count. A full node changes only by a departure. And any node changes only by a
     * departure or an arrival, of which a move gives one each and a newcomer one. */
    double by_departures = 0;
    double by_either = 0;
    double departures_left = moves;
    double changes_left = 2 * moves + newcomers;
    for (int i = 0; i < prospects.count; i++) {
        prospect best = prospects.at[i];
        double departing = best.needs_departure ? MIN(best.nodes, departures_left) : 0;
        departures_left -= departing;
        by_departures += best.needs_departure ? departing * MAX(0, best.gain - move_cost)
                                              : best.nodes * best.gain;

        double changed = MIN(best.nodes, changes_left);
        double unpaid = MIN(changed, newcomers);
        changes_left -= changed;
        newcomers -= unpaid;
        by_either += unpaid * best.gain + (changed - unpaid) * MAX(0, best.gain - move_cost / 2);
    }
    g_free(prospects.at);
    return forgone - MIN(by_departures, by_either);
}
