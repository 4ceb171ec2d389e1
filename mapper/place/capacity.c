#include "place/capacity.h"

om_rule om_capacity_bars(const om_problem *problem, int node_class, int task_class)
{
    const om_rates *rates = problem->terms.rates;
    const om_shape *shape = &problem->tasks.at[task_class].shape;
    const om_rules *rules = om_problem_rules(problem, task_class);
    om_rule bar = om_problem_bars(problem, node_class, rules);
    if (bar)
        return bar;
    const int *first = &rates->input->profile.first_setting[problem->nodes.at[node_class].machine];
    double peak = 0;
    double sure_peak = 0;
    for (int setting = first[0]; setting < first[1]; setting++) {
        peak = MAX(peak, rates->settings[setting].apps[shape->app].peak);
        sure_peak =
            MAX(sure_peak, om_rates_for_floors(rates)->settings[setting].apps[shape->app].peak);
    }
    if (peak == 0)
        return OM_RULE_CANNOT_RUN;
    double locality = om_problem_locality(problem, node_class, rules);
    double promise = om_task_class_promise(&problem->tasks.at[task_class]);
    return peak * locality < shape->min_speed - OM_ROUNDING ||
                   sure_peak * locality < promise - OM_ROUNDING
               ? OM_RULE_MIN_SPEED
               : OM_RULE_NONE;
}

/* Which limit it is that lets a node take just `most`. */
static om_rule limit_on_node(const om_machine *machine, const om_rules *rules, int most)
{
    if (most == machine->slots / rules->slots)
        return OM_RULE_SLOTS;
    if (most == rules->max_per_rack)
        return OM_RULE_MAX_PER_RACK;
    if (most == rules->max_per_node)
        return rules->owner < 0 ? OM_RULE_EXCLUSIVE : OM_RULE_MAX_PER_NODE;
    return OM_RULE_MEMORY;
}

om_capacity om_capacity_of(const om_problem *problem, int task_class, int tasks, bool ever)
{
    const om_rules *rules = om_problem_rules(problem, task_class);
    int rack_count = rules->max_per_rack < G_MAXINT
                         ? om_keys_count(&problem->terms.rates->input->cluster.rack_names)
                         : 0;
    g_autofree double *in_rack = g_new0(double, rack_count + 1);
    om_rule closest_bar = OM_RULE_NONE;
    om_rule limit = OM_RULE_NONE;
    double total = 0;
    for (int k = 0; k < problem->nodes.count && total < tasks; k++) {
        const om_node_class *node = &problem->nodes.at[k];
        om_rule bar = om_capacity_bars(problem, k, task_class);
        closest_bar = MAX(closest_bar, bar);
        if (bar)
            continue;
        int most = om_problem_most_on_node(problem, k, task_class, ever);
        double room = (double)node->nodes * most;
        limit = MAX(limit, limit_on_node(om_problem_machine(problem, k), rules, most));
        if (rack_count > 0 && node->rack >= 0) {
            limit = room > rules->max_per_rack - in_rack[node->rack] ? OM_RULE_MAX_PER_RACK : limit;
            room = MIN(room, rules->max_per_rack - in_rack[node->rack]);
            in_rack[node->rack] += room;
        }
        total += room;
    }
    if (total >= tasks)
        return (om_capacity){tasks, OM_RULE_NONE};
    return (om_capacity){rules->all_or_none ? 0 : (int)total, limit ? limit : closest_bar};
}
