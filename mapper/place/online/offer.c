/* A score is in two parts. The change in the node's potential holds only while the task and its
 * neighbours are together. The task's affinity for the machine type holds for all its life, beside
 * whoever comes next. Either of two tasks is as likely to end first, so each part counts half. */
#include <oppmap/limits.h>

#include "place/online/offer.h"

static const double TIME_TOGETHER = 0.5;

static bool avoids(const om_live_job *job, const om_live_job *other)
{
    return om_keys_count(&job->avoids) > 0 && om_names_find(&job->avoids, other->name) >= 0;
}

static bool has_foe(const om_live_node *node, const om_live_job *job)
{
    for (int i = 0; i < node->tenants.count; i++)
        if (avoids(job, node->tenants.at[i]->job) || avoids(node->tenants.at[i]->job, job))
            return true;
    return false;
}

om_rule om_node_bars(const om_live_node *node, const om_live_job *job)
{
    if (node->reserved_for && node->reserved_for != job)
        return OM_RULE_SLOTS;
    if (has_foe(node, job))
        return OM_RULE_AVOID;
    return om_job_room_in_rack(job, node) <= 0 ? OM_RULE_MAX_PER_RACK : OM_RULE_NONE;
}

static om_clock_aim unlimited_aim(const om_placer *placer)
{
    return (om_clock_aim){om_quotes_watt_price(placer->quotes), INFINITY, false};
}

/* `added` may be NULL. Jobs with reservations do not wait for each other's watts. */
static om_clock_aim aim_for(const om_placer *placer, const om_live_node *node, const om_kind *added)
{
    om_clock_aim aim = unlimited_aim(placer);
    if (!om_placer_has_cap(placer))
        return aim;
    double others = placer->totals.watts - node->watts +
                    (added && added->reservations > 0 ? 0 : placer->reserved_watts);
    aim.most_watts = om_placer_knows_watts(placer)
                         ? placer->settings.goal.power_cap_watts * (1 + OM_ROUNDING) - others -
                               om_problem_node_empty_watts(&placer->problem, node->site->machine)
                         : NAN;
    return aim;
}

/* For the clock that draws the least. */
static om_clock_aim frugal_aim(const om_placer *placer)
{
    return (om_clock_aim){om_placer_has_cap(placer) ? 1e6 * om_quotes_unit(placer->quotes) : 0,
                          INFINITY, false};
}

static double potential(const om_placer *placer, const om_site *site, om_mix mix, double profit,
                        int free_slots)
{
    om_share quoted[OM_MAX_SLOTS];
    for (int i = 0; i < mix.size; i++)
        quoted[i] = (om_share){placer->kinds.at[mix.shares[i].id / 2]->quote, mix.shares[i].count};
    return om_quotes_potential(placer->quotes, site->market, profit, quoted, mix.size, free_slots);
}

static double group_potential(const om_placer *placer, om_open_group *group)
{
    if (group->potential_of_pricing == placer->pricing)
        return group->potential;
    om_mix mix = {group->site->machine, 0, group->size, group->shares};
    om_clocking clocking = {0};
    if (mix.size > 0)
        om_clocking_choose(&placer->problem, mix, unlimited_aim(placer), &clocking);
    group->potential_of_pricing = placer->pricing;
    return group->potential =
               potential(placer, group->site, mix, clocking.profit, group->free_slots);
}

/* A task away from its data is slower for all its life, too. */
static double affinity(const om_placer *placer, const om_site *site, int task_class, int setting)
{
    const om_kind *kind = placer->kinds.at[task_class / 2];
    const om_task_class *task = &placer->problem.tasks.at[task_class];
    double solo = placer->model->rates->settings[setting].apps[task->shape.app].solo;
    double loss = task_class % 2 ? task->worth * solo * (1 - kind->rules.remote_speed) : 0;
    return om_quotes_affinity(placer->quotes, site->market, kind->quote) - loss;
}

/* No mix with the task has more potential than its affinity. */
double om_group_ceiling(om_placer *placer, om_open_group *group, const om_kind *kind)
{
    return (om_quotes_affinity(placer->quotes, group->site->market, kind->quote) -
            TIME_TOGETHER * group_potential(placer, group)) /
           om_quotes_unit(placer->quotes);
}

om_rule om_group_offer(om_placer *placer, om_open_group *group, int task_class, double *score)
{
    const om_kind *kind = placer->kinds.at[task_class / 2];
    if (!om_kind_suits(kind, group->site))
        return OM_RULE_REQUIRES;
    /* Tasks that nobody has seen yet could be on any such node. */
    if (!group->has_listed && placer->expecting.length > 0)
        return OM_RULE_STATE;
    if (kind->rules.slots > group->free_slots)
        return OM_RULE_SLOTS;
    if (!kind->is_measured)
        return OM_RULE_CANNOT_RUN;

    om_share shares[OM_MAX_SLOTS];
    for (int i = 0; i < group->size; i++)
        shares[i] = group->shares[i];
    om_mix mix = {group->site->machine, 0,
                  om_shares_add(shares, group->size, (om_share){task_class, 1}), shares};
    om_clocking clocking;
    om_rule rule = om_clocking_choose(&placer->problem, mix,
                                      aim_for(placer, group->nodes.head->data, kind), &clocking);
    if (rule)
        return rule;
    double change = potential(placer, group->site, mix, clocking.profit,
                              group->free_slots - kind->rules.slots) -
                    group_potential(placer, group);
    *score = (TIME_TOGETHER * change +
              (1 - TIME_TOGETHER) * affinity(placer, group->site, task_class, clocking.setting)) /
             om_quotes_unit(placer->quotes);
    return OM_RULE_NONE;
}

om_rule om_node_offer(om_placer *placer, om_live_node *node, om_live_job *job, om_offer *offer)
{
    *offer = (om_offer){.job = job, .node = node, .is_alone = true};
    if (!node->group)
        return node->is_up ? OM_RULE_SLOTS : OM_RULE_STATE;
    om_rule rule = om_group_offer(placer, node->group, om_job_class(job, node), &offer->score);
    return rule ? rule : om_node_bars(node, job);
}

om_room om_node_room(const om_placer *placer, const om_live_node *node, const om_live_job *job,
                     int most)
{
    const om_kind *kind = job->kind;
    if (!kind->is_measured || !om_kind_suits(kind, node->site))
        return (om_room){0};
    om_share tasks = {om_job_class(job, node), MIN(most, node->slots / kind->rules.slots)};
    om_clocking clocking = {0};
    while (tasks.count > 0 &&
           om_clocking_choose(&placer->problem, (om_mix){node->site->machine, 0, 1, &tasks},
                              frugal_aim(placer), &clocking))
        tasks.count--;
    return (om_room){MAX(tasks.count, 0), om_placer_has_cap(placer) ? clocking.watts : 0};
}

bool om_node_is_sound(const om_placer *placer, const om_live_node *node)
{
    om_share shares[OM_MAX_SLOTS];
    om_mix mix = om_node_mix(node, shares);
    for (int i = 0; i < node->tenants.count && mix.size > 0; i++)
        if (has_foe(node, node->tenants.at[i]->job))
            return false;
    om_clocking clocking;
    return mix.size > 0 && om_node_used_slots(node, false) <= node->slots &&
           !om_clocking_choose(&placer->problem, mix, unlimited_aim(placer), &clocking);
}

static om_mix mix_with(const om_live_node *node, const om_live_job *added, om_share *shares)
{
    om_mix mix = om_node_mix(node, shares);
    if (added)
        mix.size = om_shares_add(shares, mix.size, (om_share){om_job_class(added, node), 1});
    return mix;
}

int om_node_best_mhz(const om_placer *placer, const om_live_node *node, const om_live_job *added)
{
    const om_profile *profile = &placer->model->input->profile;
    const int *first = &profile->first_setting[node->site->machine];
    if (node->tenants.count == 0 && !added)
        return 0;
    om_clocking clocking = {.setting = first[0] < first[1] ? first[0] : -1};
    om_share shares[OM_MAX_SLOTS];
    om_mix mix = first[1] - first[0] > 1 ? mix_with(node, added, shares) : (om_mix){0};
    if (mix.size <= 0)
        return om_profile_mhz(profile, clocking.setting);

    om_clock_aim aim = aim_for(placer, node, added ? added->kind : NULL);
    aim.is_final = true;
    om_rule rule = om_clocking_choose(&placer->problem, mix, aim, &clocking);
    /* A node that is over the cap draws as little as it can. One that cannot be judged stays as it
     * is. */
    if (rule == OM_RULE_POWER_CAP && !isnan(aim.most_watts))
        rule = om_clocking_choose(&placer->problem, mix, frugal_aim(placer), &clocking);
    return om_profile_mhz(profile,
                          rule ? om_profile_nearest_setting(profile, mix.node_class, node->mhz)
                               : clocking.setting);
}

om_seat om_node_describe(const om_placer *placer, const om_live_node *node, const om_live_job *job,
                         int mhz, bool is_added)
{
    om_share shares[OM_MAX_SLOTS];
    double speeds[OM_MAX_SLOTS];
    om_mix mix = mix_with(node, is_added ? job : NULL, shares);
    mix.setting = om_profile_nearest_setting(&placer->model->input->profile, mix.node_class, mhz);
    om_score score;
    if (mix.size <= 0 || mix.setting < 0 || om_problem_score(&placer->problem, mix, &score, speeds))
        return (om_seat){node->name, mhz, .speed = NAN};
    int member = 0;
    while (shares[member].id != om_job_class(job, node))
        member++;
    for (int i = 0; i < mix.size; i++)
        shares[i].id = placer->problem.tasks.at[shares[i].id].shape.app;
    return (om_seat){
        node->name, mhz, speeds[member] * job->kind->speed_scale,
        om_rates_is_predicted(placer->model->rates, mix.setting, shares, mix.size, member), 0};
}

void om_node_seat(om_placer *placer, om_live_node *node, om_live_job *job, om_stay task)
{
    node->mhz = om_node_best_mhz(placer, node, job);
    node->has_listed = true;
    om_stay_add(placer, node, job, task);
    om_node_refresh(placer, node);
}
