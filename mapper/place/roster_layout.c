#include "place/roster_layout.h"

#include <oppmap/limits.h>

#include "base/buckets.h"

typedef struct {
    const om_input *input;
    const om_roster *roster;
    om_layout *layout;
    om_ints pinned;
    om_share shares[OM_MAX_SLOTS];
    int pins[OM_MAX_SLOTS];
} grouper;

static bool extends_last_group(const grouper *state, om_mix mix, int node, int first_in_range)
{
    const om_layout *layout = state->layout;
    if (layout->groups.count == 0 || node == first_in_range)
        return false;
    const om_group *last = &layout->groups.at[layout->groups.count - 1];
    if (last->first_node + last->nodes != node || last->size != mix.size ||
        last->setting != mix.setting || state->roster->mhz[node] != state->roster->mhz[node - 1])
        return false;
    for (int i = 0; i < mix.size; i++) {
        om_share share = layout->shares.at[last->first_share + i];
        /* A job with preferred nodes may run at another speed on the very next one. */
        if (share.id != mix.shares[i].id || share.count != mix.shares[i].count ||
            state->pinned.at[last->first_share + i] != state->pins[i] ||
            om_cluster_rules(&state->input->cluster, share.id)->prefers >= 0)
            return false;
    }
    return true;
}

/* Each entry is twice a task's job, plus 1 if it is pinned. */
static void add_node(grouper *state, const om_node_range *range, int node, const int *entries,
                     int count)
{
    om_mix mix = {.shares = state->shares,
                  .setting = om_profile_nearest_setting(&state->input->profile, range->kind.machine,
                                                        state->roster->mhz[node])};
    for (int i = 0; i < count; i++) {
        if (i == 0 || entries[i] / 2 != entries[i - 1] / 2) {
            state->pins[mix.size] = 0;
            state->shares[mix.size++] = (om_share){entries[i] / 2, 0};
        }
        state->shares[mix.size - 1].count++;
        state->pins[mix.size - 1] += entries[i] % 2;
    }
    om_layout *layout = state->layout;
    if (extends_last_group(state, mix, node, range->first_node)) {
        layout->groups.at[layout->groups.count - 1].nodes++;
        return;
    }
    int group = om_layout_add(layout, mix, 1);
    layout->groups.at[group].first_node = node;
    for (int i = 0; i < mix.size; i++)
        om_vector_push(state->pinned, state->pins[i]);
}

void om_roster_layout(const om_input *input, const om_roster *roster, om_layout *layout,
                      om_ints *pinned)
{
    const om_cluster *cluster = &input->cluster;
    g_auto(om_buckets) by_node = {0};
    for (int j = 0; j < cluster->jobs.count; j++) {
        const om_job *job = &cluster->jobs.at[j];
        for (int task = job->first_task; task < job->first_task + job->tasks; task++)
            if (roster->node[task] >= 0)
                om_buckets_put(&by_node, roster->node[task], 2 * j + roster->pinned[task]);
    }
    om_buckets_sort(&by_node, om_keys_count(&cluster->node_names));

    g_autofree grouper *state = g_new0(grouper, 1);
    state->input = input;
    state->roster = roster;
    state->layout = layout;
    om_layout_reset(layout);
    for (int r = 0; r < cluster->node_ranges.count; r++) {
        const om_node_range *range = &cluster->node_ranges.at[r];
        for (int node = range->first_node; node < range->first_node + range->node_count; node++)
            if (om_buckets_size(&by_node, node) > 0)
                add_node(state, range, node, om_buckets_get(&by_node, node),
                         om_buckets_size(&by_node, node));
    }
    if (pinned)
        *pinned = state->pinned;
    else
        g_free(state->pinned.at);
}
