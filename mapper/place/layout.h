/* What runs where. Like nodes are kept as one group, so a million tasks take a few hundred rows. */
#ifndef OM_PLACE_LAYOUT_H
#define OM_PLACE_LAYOUT_H

#include "profile/rates.h"

/* What one node runs. The shares are of task classes, sorted by id. */
typedef struct {
    int node_class;
    int setting;
    int size;
    const om_share *shares;
} om_mix;

typedef struct {
    int node_class, setting;
    int first_share, size;
    int nodes;
    int first_node; /* only once the layout is over jobs and named nodes */
} om_group;

/* Starts zeroed. Empty nodes are left out. */
typedef struct {
    OM_VECTOR(om_group) groups;
    OM_VECTOR(om_share) shares;
} om_layout;

void om_layout_clear(om_layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_layout, om_layout_clear)

/* Replaces what `layout` holds. */
void om_layout_copy(om_layout *layout, const om_layout *source);

/* Returns the index of the new group. */
int om_layout_add(om_layout *layout, om_mix mix, int nodes);

/* The same, but adds to an equal group if `index`, which starts zeroed, has seen one. */
int om_layout_merge(om_layout *layout, om_keys *index, om_mix mix, int nodes);

/* Valid until the layout changes. */
static inline om_mix om_layout_mix(const om_layout *layout, int group)
{
    const om_group *found = &layout->groups.at[group];
    return (om_mix){found->node_class, found->setting, found->size,
                    layout->shares.at + found->first_share};
}

/* How many tasks of a class a mix has. */
static inline int om_mix_count(om_mix mix, int task_class)
{
    for (int i = 0; i < mix.size; i++)
        if (mix.shares[i].id == task_class)
            return mix.shares[i].count;
    return 0;
}

/* Adds the speeds of `copies` nodes to each class's sum. */
static inline void om_add_speeds(double *sums, om_mix mix, const double *speeds, int copies)
{
    for (int i = 0; i < mix.size; i++)
        sums[mix.shares[i].id] += speeds[i] * mix.shares[i].count * copies;
}

static inline void om_layout_reset(om_layout *layout)
{
    layout->groups.count = layout->shares.count = 0;
}

#endif
