#include "import/inventory.h"

#include "base/hostlist.h"

/* Of one row: a spreadsheet's cell holds 32,767 characters, and a service takes a report whole. */
enum {
    ROW_BYTES = 30000,
    ROW_NAMES = 100000
};

typedef struct {
    const char *name;
    int group;      /* of like nodes, in the order of their first */
    int stem, size; /* the name's length without its closing digits, and with them */
} sorted_node;

void om_inventory_clear(om_inventory *inventory)
{
    for (int i = 0; i < inventory->node_rows.count; i++)
        g_free((char *)inventory->node_rows.at[i].node);
    om_keys_clear(&inventory->names);
    om_keys_clear(&inventory->machines);
    om_keys_clear(&inventory->texts);
    g_free(inventory->nodes.at);
    g_free(inventory->sizes.at);
    g_free(inventory->node_rows.at);
    g_free(inventory->machine_rows.at);
}

/* So that n9 comes just before n10. */
static int compare_nodes(const void *a, const void *b)
{
    const sorted_node *x = a;
    const sorted_node *y = b;
    if (x->group != y->group)
        return OM_COMPARE(x->group, y->group);
    int order = memcmp(x->name, y->name, MIN(x->stem, y->stem));
    if (order != 0 || x->stem != y->stem)
        return order ? order : OM_COMPARE(x->stem, y->stem);
    return x->size != y->size ? OM_COMPARE(x->size, y->size) : strcmp(x->name, y->name);
}

static sorted_node *sort_nodes(const om_inventory *inventory, om_keys *groups)
{
    sorted_node *nodes = g_new(sorted_node, inventory->nodes.count + 1);
    for (int i = 0; i < inventory->nodes.count; i++) {
        const char *name = om_names_get(&inventory->names, i);
        int size = (int)strlen(name);
        nodes[i] = (sorted_node){
            name, om_keys_add(groups, &inventory->nodes.at[i], sizeof(om_node_traits)), size, size};
        while (nodes[i].stem > 0 && g_ascii_isdigit(name[nodes[i].stem - 1]))
            nodes[i].stem--;
    }
    qsort(nodes, inventory->nodes.count, sizeof *nodes, compare_nodes);
    return nodes;
}

void om_inventory_fold(om_inventory *inventory)
{
    g_auto(om_keys) groups = {0};
    g_autofree sorted_node *nodes = sort_nodes(inventory, &groups);
    for (int first = 0, end = 0; first < inventory->nodes.count; first = end) {
        om_hostlist_writer list = om_hostlist_writer_new();
        for (; end < inventory->nodes.count && nodes[end].group == nodes[first].group &&
               end - first < ROW_NAMES && list.text->len < ROW_BYTES;
             end++)
            om_hostlist_writer_add(&list, nodes[end].name);
        const om_node_traits *traits = om_keys_get(&groups, nodes[first].group);
        om_vector_push(inventory->node_rows,
                       (om_node_row){om_hostlist_writer_finish(&list),
                                     om_names_get(&inventory->machines, traits->machine),
                                     om_node_state_names[traits->state],
                                     om_names_get(&inventory->texts, traits->labels),
                                     om_names_get(&inventory->texts, traits->rack)});
    }
    for (int m = 0; m < inventory->sizes.count; m++)
        om_vector_push(inventory->machine_rows,
                       (om_machine_row){om_names_get(&inventory->machines, m),
                                        inventory->sizes.at[m].slots,
                                        inventory->sizes.at[m].memory_gb});
}
