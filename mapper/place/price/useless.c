#include "place/price/useless.h"

/* Whether the app runs at no more than `share` of its top-clock speed in every mix. With loads L,
 * that is share x top x (1 + L here) >= here x (1 + L at the top), which is linear in
 * co-runners. */
static bool always_below(const om_rates *rates, const om_app_rates *here, const om_app_rates *top,
                         int slots, double share)
{
    if (here->solo == 0)
        return true;
    double margin = share * top->solo - here->solo;
    if (margin < 0 || !here->slowdown)
        return margin >= 0;
    double worst_in_pair = 0;
    double worst_in_crowd = 0;
    for (int other = 0; other < rates->app_count; other++) {
        double slowed = here->slowdown[other];
        double slowed_at_top = top->slowdown[other];
        if (isinf(slowed))
            continue;
        double in_pair = share * top->solo * slowed - here->solo * slowed_at_top;
        double in_crowd = share * top->solo * MAX(0, slowed) - here->solo * MAX(0, slowed_at_top);
        worst_in_pair = MIN(worst_in_pair, in_pair);
        worst_in_crowd = MIN(worst_in_crowd, in_crowd);
    }
    return margin + worst_in_pair >= 0 &&
           (slots == 2 || margin + (slots - 1) * worst_in_crowd >= 0);
}

static bool all_below(const om_rates *rates, int setting, int top, int slots)
{
    for (int app = 0; app < rates->app_count; app++)
        if (!always_below(rates, &rates->settings[setting].apps[app],
                          &rates->settings[top].apps[app], slots, 1))
            return false;
    return !rates->crowded || all_below(rates->crowded, setting, top, slots);
}

static bool top_allows_as_much(const om_rates *rates, int setting, int top)
{
    for (int app = 0; app < rates->app_count; app++) {
        const om_app_rates *here = &rates->settings[setting].apps[app];
        const om_app_rates *there = &rates->settings[top].apps[app];
        if (here->solo > 0 && there->solo == 0)
            return false;
        for (int other = 0; other < rates->app_count && here->slowdown; other++)
            if (isinf(there->slowdown[other]) && !isinf(here->slowdown[other]))
                return false;
    }
    return true;
}

bool *om_useless_classes(const om_problem *problem, int node_class, int setting)
{
    const om_terms *terms = &problem->terms;
    const om_rates *rates = terms->rates;
    int top = om_problem_clocks(problem, node_class).top;
    int slots = om_problem_machine(problem, node_class)->slots;
    if (setting == top || rates->settings[setting].has_measured_speeds ||
        rates->settings[top].has_measured_speeds)
        return NULL;

    /* A lower clock that was measured can keep a floor where a predicted top clock cannot. */
    bool outdone = !om_problem_counts_watts(problem) && all_below(rates, setting, top, slots) &&
                   (!rates->slow || all_below(rates->slow, setting, top, slots));
    /* A mix that cannot run at the top clock loses nothing to a lower one. */
    if (!outdone && (terms->max_clock_loss >= 1 || !top_allows_as_much(rates, setting, top)))
        return NULL;
    bool *useless = g_new(bool, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++) {
        int app = problem->tasks.at[c].shape.app;
        useless[c] = outdone || always_below(rates, &rates->settings[setting].apps[app],
                                             &rates->settings[top].apps[app], slots,
                                             1 - terms->max_clock_loss - 2 * OM_ROUNDING);
    }
    return useless;
}
