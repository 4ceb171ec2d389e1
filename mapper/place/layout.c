#include "place/layout.h"

#include <oppmap/limits.h>

void om_layout_clear(om_layout *layout)
{
    g_free(layout->groups.at);
    g_free(layout->shares.at);
    *layout = (om_layout){0};
}

void om_layout_copy(om_layout *layout, const om_layout *source)
{
    om_layout_reset(layout);
    om_vector_append(layout->groups, source->groups);
    om_vector_append(layout->shares, source->shares);
}

int om_layout_add(om_layout *layout, om_mix mix, int nodes)
{
    om_vector_push(layout->groups, (om_group){mix.node_class, mix.setting, layout->shares.count,
                                              mix.size, nodes, 0});
    om_share *shares = om_vector_extend(layout->shares, mix.size);
    for (int i = 0; i < mix.size; i++)
        shares[i] = mix.shares[i];
    return layout->groups.count - 1;
}

int om_layout_merge(om_layout *layout, om_keys *index, om_mix mix, int nodes)
{
    om_share key[OM_MAX_SLOTS + 1];
    key[0] = (om_share){mix.node_class, mix.setting};
    for (int i = 0; i < mix.size; i++)
        key[i + 1] = mix.shares[i];
    int group = om_keys_add(index, key, (mix.size + 1) * sizeof *key);
    if (group == layout->groups.count)
        return om_layout_add(layout, mix, nodes);
    layout->groups.at[group].nodes += nodes;
    return group;
}
