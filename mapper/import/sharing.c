#include "import/sharing.h"

#include "base/hostlist.h"

typedef struct {
    om_sharing *sharing;
    om_stay stay;
} adder;

void om_sharing_clear(om_sharing *sharing)
{
    om_keys_clear(&sharing->nodes);
    g_free(sharing->stays.at);
}

static bool add_stay(const char *node, void *context)
{
    adder *state = context;
    state->stay.node = om_names_add(&state->sharing->nodes, node);
    om_vector_push(state->sharing->stays, state->stay);
    return true;
}

void om_sharing_add(om_sharing *sharing, int job, const char *nodes, double start, double end)
{
    om_hostlist_expand(nodes, add_stay, &(adder){sharing, {0, job, start, end}});
}

static int compare_stays(const void *a, const void *b)
{
    const om_stay *x = a;
    const om_stay *y = b;
    return x->node != y->node ? OM_COMPARE(x->node, y->node) : OM_COMPARE(x->start, y->start);
}

bool *om_sharing_find(om_sharing *sharing, int job_count)
{
    bool *shared = g_new0(bool, job_count + 1);
    om_vector_sort(sharing->stays, compare_stays);
    const om_stay *longest = NULL; /* of the node's stays so far, the one that ends last */
    for (int i = 0; i < sharing->stays.count; i++) {
        const om_stay *stay = &sharing->stays.at[i];
        bool is_same_node = longest && longest->node == stay->node;
        if (is_same_node && stay->start < longest->end && stay->job != longest->job)
            shared[stay->job] = shared[longest->job] = true;
        if (!is_same_node || stay->end > longest->end)
            longest = stay;
    }
    return shared;
}
