/* A plan as groups of nodes that run the same mix. */
#include <oppmap/limits.h>

#include "base/hostlist.h"
#include "place/plan.h"

typedef struct {
    om_plan *plan;
    om_layout distinct; /* its node classes and settings serve only to tell groups apart */
    om_keys index;
    OM_VECTOR(om_hostlist_writer) hosts;
    int member_count;
    om_keys speeds;
} grouper;

/* `source` is a group of the placement, or -1 for empty nodes. */
static om_plan_group describe(grouper *state, om_node_kind kind, int source)
{
    int machine = kind.machine;
    const om_plan *plan = state->plan;
    const om_cluster *cluster = &plan->input->cluster;
    om_plan_group group = {.machine = om_names_get(&cluster->machine_names, machine),
                           .watts = om_machine_empty_watts(&cluster->machines.at[machine],
                                                           kind.state, plan->power_down),
                           .is_down = kind.state == OM_DOWN,
                           .members = plan->members + state->member_count};
    if (source < 0)
        return group;
    const om_group *placed = &plan->placement.groups.at[source];
    group.mhz = om_profile_mhz(&plan->input->profile, placed->setting);
    group.watts = plan->audit.watts[source];
    group.member_count = placed->size;
    for (int i = placed->first_share; i < placed->first_share + placed->size; i++) {
        om_share share = plan->placement.shares.at[i];
        plan->members[state->member_count++] = (om_plan_member){
            om_names_get(&cluster->job_names, share.id), share.count, plan->audit.speeds[i]};
    }
    return group;
}

/* Locality can give one mix at one setting different speeds. */
static int tell_apart_by_speeds(grouper *state, int source)
{
    const om_group *group = &state->plan->placement.groups.at[source];
    double key[OM_MAX_SLOTS + 1];
    key[0] = group->setting;
    memcpy(key + 1, state->plan->audit.speeds + group->first_share, group->size * sizeof *key);
    return om_keys_add(&state->speeds, key, (group->size + 1) * sizeof *key);
}

static void add_nodes(grouper *state, om_node_kind kind, int source, int first_node, int count)
{
    om_plan *plan = state->plan;
    if (count == 0)
        return;
    om_mix mix = source < 0 ? (om_mix){0} : om_layout_mix(&plan->placement, source);
    mix.node_class = 2 * kind.machine + (kind.state == OM_DOWN);
    if (source >= 0 && om_keys_count(&plan->input->cluster.preferences) > 0)
        mix.setting = tell_apart_by_speeds(state, source);
    int id = om_layout_merge(&state->distinct, &state->index, mix, count);
    if (id == plan->groups.count) {
        om_vector_push(plan->groups, describe(state, kind, source));
        om_vector_push(state->hosts, om_hostlist_writer_new());
    }
    plan->groups.at[id].node_count += count;
    for (int node = first_node; node < first_node + count; node++)
        om_hostlist_writer_add(&state->hosts.at[id],
                               om_names_get(&plan->input->cluster.node_names, node));
}

static gint compare_groups(gconstpointer a, gconstpointer b, gpointer unused)
{
    (void)unused;
    return OM_COMPARE(((const om_plan_group *)b)->node_count,
                      ((const om_plan_group *)a)->node_count);
}

static void make_groups(om_plan *plan)
{
    const om_cluster *cluster = &plan->input->cluster;
    const om_layout *placement = &plan->placement;
    grouper state = {.plan = plan};
    plan->members = g_new(om_plan_member, placement->shares.count + 1);
    for (int r = 0, g = 0; r < cluster->node_ranges.count; r++) {
        const om_node_range *range = &cluster->node_ranges.at[r];
        int next = range->first_node;
        int end = next + range->node_count;
        for (; g < placement->groups.count && placement->groups.at[g].first_node < end; g++) {
            const om_group *group = &placement->groups.at[g];
            add_nodes(&state, range->kind, -1, next, group->first_node - next);
            add_nodes(&state, range->kind, g, group->first_node, group->nodes);
            next = group->first_node + group->nodes;
        }
        add_nodes(&state, range->kind, -1, next, end - next);
    }
    for (int id = 0; id < state.hosts.count; id++)
        plan->groups.at[id].nodes = om_hostlist_writer_finish(&state.hosts.at[id]);
    g_qsort_with_data(plan->groups.at, plan->groups.count, sizeof(om_plan_group), compare_groups,
                      NULL);
    om_layout_clear(&state.distinct);
    om_keys_clear(&state.index);
    g_free(state.hosts.at);
    om_keys_clear(&state.speeds);
}

int om_plan_group_count(om_plan *plan)
{
    if (plan->received)
        return plan->received->groups.count;
    if (!plan->members)
        make_groups(plan);
    return plan->groups.count;
}

om_plan_group om_plan_get_group(om_plan *plan, int index)
{
    if (index >= om_plan_group_count(plan))
        return (om_plan_group){0};
    return plan->received ? plan->received->groups.at[index] : plan->groups.at[index];
}
