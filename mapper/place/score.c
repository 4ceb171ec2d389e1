#include "place/score.h"

#include <oppmap/limits.h>

double om_problem_locality(const om_problem *problem, int node_class, const om_rules *rules)
{
    bool is_local = rules->prefers < 0 ||
                    om_keys_set_has(&problem->terms.geography->localities,
                                    problem->nodes.at[node_class].locality, rules->prefers);
    return is_local ? 1 : rules->remote_speed;
}

static bool exceeds_memory(const om_machine *machine, double memory_gb)
{
    return memory_gb > machine->memory_gb * (1 + OM_ROUNDING);
}

om_rule om_problem_bars(const om_problem *problem, int node_class, const om_rules *rules)
{
    const om_machine *machine = om_problem_machine(problem, node_class);
    if (!om_problem_suits(problem, node_class, rules->requirement))
        return OM_RULE_REQUIRES;
    if (rules->remote_speed == 0 && om_problem_locality(problem, node_class, rules) == 0)
        return OM_RULE_PREFERS;
    if (rules->slots > machine->slots)
        return OM_RULE_SLOTS;
    return exceeds_memory(machine, rules->memory_gb) ? OM_RULE_MEMORY : OM_RULE_NONE;
}

om_rule om_problem_parts(const om_problem *problem, const om_rules *a, const om_rules *b)
{
    if (a->exclusive || b->exclusive)
        return OM_RULE_EXCLUSIVE;
    bool are_foes = a->owner >= 0 && b->owner >= 0 &&
                    om_cluster_are_foes(&problem->terms.rates->input->cluster, a->owner, b->owner);
    return are_foes ? OM_RULE_AVOID : OM_RULE_NONE;
}

int om_problem_most_on_node(const om_problem *problem, int node_class, int task_class,
                            bool as_if_up)
{
    const om_node_class *node = &problem->nodes.at[node_class];
    const om_machine *machine = om_problem_machine(problem, node_class);
    const om_rules *rules = om_problem_rules(problem, task_class);
    if (om_problem_bars(problem, node_class, rules))
        return 0;
    double most = MIN(MIN(rules->max_per_node, rules->max_per_rack), machine->slots / rules->slots);
    if (rules->memory_gb > 0)
        most = MIN(most, machine->memory_gb * (1 + OM_ROUNDING) / rules->memory_gb);
    if (node->state != OM_UP && !as_if_up)
        most = MIN(most, om_problem_resident(problem, node_class, task_class).count);
    return (int)most;
}

static om_rule check_company(const om_problem *problem, om_mix mix)
{
    for (int i = 1; i < mix.size; i++) {
        for (int j = 0; j < i; j++) {
            om_rule parted = om_problem_parts(problem, om_problem_rules(problem, mix.shares[i].id),
                                              om_problem_rules(problem, mix.shares[j].id));
            if (parted)
                return parted;
        }
    }
    for (int i = 0; i < mix.size; i++) {
        const om_rules *rules = om_problem_rules(problem, mix.shares[i].id);
        if (mix.shares[i].count > rules->max_per_node)
            return rules->owner < 0 ? OM_RULE_EXCLUSIVE : OM_RULE_MAX_PER_NODE;
        if (mix.shares[i].count > rules->max_per_rack)
            return OM_RULE_MAX_PER_RACK;
    }
    return OM_RULE_NONE;
}

/* The rules that need no profiles. */
static om_rule check_fit(const om_problem *problem, om_mix mix)
{
    const om_node_class *node = &problem->nodes.at[mix.node_class];
    const om_machine *machine = om_problem_machine(problem, mix.node_class);
    int slots = 0;
    double memory_gb = 0;
    bool has_owners = false;
    for (int i = 0; i < mix.size; i++) {
        om_share share = mix.shares[i];
        const om_rules *rules = om_problem_rules(problem, share.id);
        om_rule bar = rules->requirement >= 0 || rules->remote_speed == 0
                          ? om_problem_bars(problem, mix.node_class, rules)
                          : OM_RULE_NONE;
        if (bar)
            return bar;
        if (node->state != OM_UP &&
            share.count > om_problem_resident(problem, mix.node_class, share.id).count)
            return OM_RULE_STATE;
        slots += share.count * rules->slots;
        memory_gb += share.count * rules->memory_gb;
        has_owners |= rules->owner >= 0 || rules->exclusive;
    }
    if (slots > machine->slots)
        return OM_RULE_SLOTS;
    if (exceeds_memory(machine, memory_gb))
        return OM_RULE_MEMORY;
    return has_owners ? check_company(problem, mix) : OM_RULE_NONE;
}

static double count_moves(const om_problem *problem, om_mix mix)
{
    const om_node_class *node = &problem->nodes.at[mix.node_class];
    double moves = node->fixed_moves;
    for (int r = 0, i = 0; r < node->resident_count; r++) {
        om_resident resident = problem->residents.at[node->first_resident + r];
        while (i < mix.size && mix.shares[i].id < resident.id)
            i++;
        int there = i < mix.size && mix.shares[i].id == resident.id ? mix.shares[i].count : 0;
        moves += MAX(0, resident.count - there) + OM_PINNED_MOVES * MAX(0, resident.pinned - there);
    }
    return moves;
}

double om_problem_moves(const om_problem *problem, const om_layout *layout)
{
    double moves = 0;
    for (int k = 0; k < problem->nodes.count; k++)
        moves += problem->nodes.at[k].nodes * count_moves(problem, (om_mix){.node_class = k});
    for (int g = 0; g < layout->groups.count; g++) {
        om_mix mix = om_layout_mix(layout, g);
        moves += layout->groups.at[g].nodes *
                 (count_moves(problem, mix) -
                  count_moves(problem, (om_mix){.node_class = mix.node_class}));
    }
    return moves;
}

static void list_apps(const om_problem *problem, om_mix mix, om_share *apps)
{
    for (int i = 0; i < mix.size; i++)
        apps[i] = (om_share){problem->tasks.at[mix.shares[i].id].shape.app, mix.shares[i].count};
}

bool om_problem_evaluate(const om_problem *problem, om_mix mix, double *speeds, double *watts)
{
    om_share apps[OM_MAX_SLOTS];
    list_apps(problem, mix, apps);
    return om_rates_evaluate(problem->terms.rates, mix.setting, apps, mix.size, speeds, watts);
}

/* Whether every min_speed holds at the low end of the predictions too. */
static bool keeps_promises(const om_problem *problem, om_mix mix, const om_share *apps)
{
    double speeds[OM_MAX_SLOTS];
    bool is_evaluated = false;
    for (int i = 0; i < mix.size; i++) {
        double promise = om_task_class_promise(&problem->tasks.at[mix.shares[i].id]);
        if (promise <= 0)
            continue;
        is_evaluated = is_evaluated || om_rates_evaluate(problem->terms.rates->slow, mix.setting,
                                                         apps, mix.size, speeds, NULL);
        const om_rules *rules = om_problem_rules(problem, mix.shares[i].id);
        if (!is_evaluated ||
            speeds[i] * om_problem_locality(problem, mix.node_class, rules) < promise - OM_ROUNDING)
            return false;
    }
    return true;
}

om_rule om_problem_score(const om_problem *problem, om_mix mix, om_score *score, double *speeds)
{
    const om_terms *terms = &problem->terms;
    om_rule unfit = check_fit(problem, mix);
    if (unfit)
        return unfit;
    double moves = count_moves(problem, mix);
    *score = (om_score){.value = -terms->move_cost * moves, .moves = moves};
    if (mix.size == 0)
        return OM_RULE_NONE;

    om_share apps[OM_MAX_SLOTS];
    list_apps(problem, mix, apps);
    double *watts = om_problem_counts_watts(problem) ? &score->watts : NULL;
    if (!om_rates_evaluate(terms->rates, mix.setting, apps, mix.size, speeds, watts))
        return OM_RULE_CANNOT_RUN;
    if (watts)
        *watts -= om_problem_node_empty_watts(problem, mix.node_class);
    bool loses_to_clock = terms->max_clock_loss < 1 &&
                          om_rates_clock_loss(terms->rates, mix.setting, apps, mix.size, speeds) >
                              terms->max_clock_loss + OM_ROUNDING;

    double limited[OM_MAX_SLOTS];
    bool is_limited = terms->belief != terms->rates;
    if (is_limited)
        om_rates_evaluate(terms->belief, mix.setting, apps, mix.size, limited, NULL);
    for (int i = 0; i < mix.size; i++) {
        const om_task_class *task = &problem->tasks.at[mix.shares[i].id];
        double locality =
            om_problem_locality(problem, mix.node_class, &terms->rules[task->shape.rules]);
        speeds[i] *= locality;
        double believed =
            !is_limited ? speeds[i] : limited[i] * (terms->ignores_locality ? 1 : locality);
        if (speeds[i] < task->shape.min_speed - OM_ROUNDING || believed < terms->least_speed)
            return OM_RULE_MIN_SPEED;
        score->value += mix.shares[i].count * task->worth * believed;
    }
    if (terms->rates->slow && !keeps_promises(problem, mix, apps))
        return OM_RULE_MIN_SPEED;
    return loses_to_clock ? OM_RULE_CLOCK_LOSS : OM_RULE_NONE;
}

double om_problem_slowest(const om_problem *problem, const om_layout *layout)
{
    double slowest = INFINITY;
    for (int g = 0; g < layout->groups.count; g++) {
        om_mix mix = om_layout_mix(layout, g);
        om_share apps[OM_MAX_SLOTS];
        double speeds[OM_MAX_SLOTS];
        list_apps(problem, mix, apps);
        om_rates_evaluate(problem->terms.belief, mix.setting, apps, mix.size, speeds, NULL);
        for (int i = 0; i < mix.size; i++)
            slowest =
                MIN(slowest,
                    speeds[i] * om_problem_locality(problem, mix.node_class,
                                                    om_problem_rules(problem, mix.shares[i].id)));
    }
    return slowest;
}
