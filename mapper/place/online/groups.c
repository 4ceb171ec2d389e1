/* What a node puts into the totals, and the group of like nodes that it stands in. Searches look at
 * groups, so their cost follows the variety of a cluster and not its size. */
#include <oppmap/limits.h>

#include "place/online/upkeep.h"

static const size_t KEY_OFFSET = offsetof(om_open_group, site);

static size_t key_size(const om_open_group *group)
{
    return offsetof(om_open_group, shares) - KEY_OFFSET + group->size * sizeof(om_share);
}

static guint hash_group(const void *group)
{
    return om_keys_hash((const char *)group + KEY_OFFSET, key_size(group));
}

static gboolean are_equal(const void *a, const void *b)
{
    return key_size(a) == key_size(b) &&
           memcmp((const char *)a + KEY_OFFSET, (const char *)b + KEY_OFFSET, key_size(a)) == 0;
}

GHashTable *om_groups_new(void)
{
    return g_hash_table_new(hash_group, are_equal);
}

om_mix om_node_mix(const om_live_node *node, om_share *shares)
{
    om_mix mix = {.node_class = node->site->machine, .shares = shares};
    for (int i = 0; i < node->tenants.count && mix.size >= 0; i++) {
        const om_tenant *tenant = node->tenants.at[i];
        const om_live_job *job = tenant->job;
        mix.size =
            job->kind && job->kind->is_profiled
                ? om_shares_add(shares, mix.size,
                                (om_share){om_job_class(job, node), om_stay_tasks(tenant->stay)})
                : -1;
    }
    return mix;
}

int om_node_used_slots(const om_live_node *node, bool only_running)
{
    int slots = 0;
    for (int i = 0; i < node->tenants.count; i++) {
        const om_tenant *tenant = node->tenants.at[i];
        slots += (only_running ? tenant->stay.running : om_stay_tasks(tenant->stay)) *
                 (tenant->job->kind ? tenant->job->kind->rules.slots : 1);
    }
    return slots;
}

static om_open_groups *list_of(om_placer *placer, const om_open_group *group)
{
    return group->size == 0 ? &placer->empty_groups : &placer->busy_groups;
}

static void leave_group(om_placer *placer, om_live_node *node)
{
    om_open_group *group = g_steal_pointer(&node->group);
    if (!group)
        return;
    g_queue_unlink(&group->nodes, &node->in_group);
    if (group->nodes.length > 0)
        return;
    om_open_groups *list = list_of(placer, group);
    om_open_group *last = list->at[--list->count];
    list->at[last->index = group->index] = last;
    g_hash_table_remove(placer->groups, group);
    g_free(group);
}

static void join_group(om_placer *placer, om_live_node *node, om_mix mix)
{
    om_open_group *like = placer->probe;
    *like = (om_open_group){.site = node->site,
                            .free_slots = node->free_slots,
                            .mhz = om_placer_has_cap(placer) ? node->mhz : 0,
                            .is_heard = node->is_heard,
                            .has_listed = node->has_listed,
                            .size = mix.size};
    memcpy(like->shares, mix.shares, mix.size * sizeof(om_share));
    if (node->group && are_equal(node->group, like))
        return;
    leave_group(placer, node);
    om_open_group *group = g_hash_table_lookup(placer->groups, like);
    if (!group) {
        group = g_memdup2(like, KEY_OFFSET + key_size(like));
        om_open_groups *list = list_of(placer, group);
        group->index = list->count;
        om_vector_push(*list, group);
        g_hash_table_add(placer->groups, group);
    }
    node->group = group;
    g_queue_push_tail_link(&group->nodes, &node->in_group);
    placer->changes++;
}

/* NaN if it is not known. */
static double watts_of(const om_placer *placer, const om_live_node *node, om_mix mix)
{
    const om_problem *problem = &placer->problem;
    om_node_state state = om_node_state_now(node);
    if (mix.size == 0 || state == OM_DOWN)
        return om_machine_empty_watts(om_problem_machine(problem, mix.node_class), state,
                                      problem->terms.power_down);
    mix.setting =
        om_profile_nearest_setting(&placer->model->input->profile, mix.node_class, node->mhz);
    double speeds[OM_MAX_SLOTS];
    double watts = NAN;
    return mix.size > 0 && mix.setting >= 0 && om_problem_evaluate(problem, mix, speeds, &watts)
               ? watts
               : NAN;
}

static void count(om_placer *placer, const om_live_node *node, int sign)
{
    om_placer_totals *totals = &placer->totals;
    double watts = isnan(node->watts) ? 0 : sign * node->watts;
    totals->nodes_up += sign * node->is_up;
    node->site->nodes_up += sign * node->is_up;
    totals->slots += sign * node->slots;
    totals->free_slots += sign * node->free_slots;
    totals->watts += watts;
    placer->empty_watts += sign * node->empty_watts;
    placer->draining_watts += node->is_up ? 0 : watts;
    placer->unknown_watts += isnan(node->watts) ? sign : 0;
}

void om_node_refresh(om_placer *placer, om_live_node *node)
{
    om_share shares[OM_MAX_SLOTS];
    om_mix mix = om_node_mix(node, shares);
    bool is_up = om_node_state_now(node) == OM_UP;
    placer->wants_quotes |= is_up != node->is_up;

    count(placer, node, -1);
    node->is_up = is_up;
    node->mhz = mix.size == 0 ? 0 : node->mhz;
    node->slots = is_up ? MIN(node->offered_slots,
                              om_problem_machine(&placer->problem, mix.node_class)->slots)
                        : 0;
    node->free_slots = mix.size < 0 ? 0 : MAX(0, node->slots - om_node_used_slots(node, false));
    node->watts = om_placer_has_cap(placer) ? watts_of(placer, node, mix) : 0;
    node->empty_watts = om_placer_has_cap(placer)
                            ? fmax(watts_of(placer, node, (om_mix){mix.node_class, 0, 0, NULL}), 0)
                            : 0;
    count(placer, node, 1);

    placer->changes += node->group && node->free_slots == 0;
    if (node->free_slots > 0)
        join_group(placer, node, mix);
    else
        leave_group(placer, node);
}
