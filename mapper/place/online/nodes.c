/* Nodes coming, changing and going. */
#include <oppmap/limits.h>

#include "place/online/reserve.h"

void om_site_repose(const om_placer *placer, om_site *site)
{
    site->machine = om_names_find(&placer->model->input->cluster.machine_names, site->machine_name);
    site->market = om_quotes_market(placer->quotes, site->machine_name);
}

/* It has no nodes yet if it is new. */
static om_site *get_site(om_placer *placer, const om_cluster *reported, om_node_kind kind)
{
    int count = 0;
    const int *ids = om_keys_ints(&reported->label_sets, kind.labels, &count);
    g_autofree const char **names = g_new0(const char *, count + 2);
    names[0] = om_names_get(&reported->machine_names, kind.machine);
    for (int i = 0; i < count; i++)
        names[i + 1] = om_names_get(&reported->label_names, ids[i]);
    qsort((void *)(names + 1), count, sizeof *names, om_compare_texts);
    g_autofree char *key = g_strjoinv("\n", (char **)names);

    om_site *site = g_hash_table_lookup(placer->sites, key);
    if (site)
        return site;
    site = g_new0(om_site, 1);
    site->key = g_steal_pointer(&key);
    site->machine_name = g_strdup(names[0]);
    for (int i = 0; i < count; i++)
        om_names_add(&site->labels, names[i + 1]);
    om_site_repose(placer, site);
    g_hash_table_insert(placer->sites, site->key, site);
    return site;
}

static void free_site(om_placer *placer, om_site *site)
{
    g_hash_table_remove(placer->sites, site->key);
    g_free(site->key);
    g_free(site->machine_name);
    om_keys_clear(&site->labels);
    g_free(site);
}

/* Speeds are shares of the best on the types that have nodes, so they change with that set. */
static void count_node(om_placer *placer, om_site *site, int added)
{
    site->nodes += added;
    int *nodes = &placer->nodes_of_machine[site->machine];
    *nodes += added;
    if (*nodes == MAX(added, 0))
        om_kinds_repose(placer);
    if (site->nodes == 0)
        free_site(placer, site);
}

/* `site` may be NULL. Leaves the node down. */
static void move_to_site(om_placer *placer, om_live_node *node, om_site *site)
{
    if (site)
        count_node(placer, site, 1);
    node->state = OM_DOWN;
    if (node->site) {
        om_node_refresh(placer, node);
        count_node(placer, node->site, -1);
    }
    node->site = site;
}

static void move_to_rack(om_live_node *node, const char *rack)
{
    for (int i = 0; i < node->tenants.count; i++)
        om_tenant_count_in_rack(node->tenants.at[i], -1);
    g_clear_pointer(&node->rack, g_ref_string_release);
    node->rack = rack ? g_ref_string_new_intern(rack) : NULL;
    for (int i = 0; i < node->tenants.count; i++)
        om_tenant_count_in_rack(node->tenants.at[i], 1);
}

/* `line` may be NULL. */
static void stand_in(om_placer *placer, om_live_node *node, GQueue *line)
{
    if (node->is_heard)
        g_queue_unlink(node->is_silent ? &placer->silent : &placer->heard, &node->in_line);
    node->is_heard = line;
    node->is_silent = line == &placer->silent;
    if (line)
        g_queue_push_tail_link(line, &node->in_line);
}

void om_node_hear(om_placer *placer, om_live_node *node)
{
    node->heard_at = placer->now;
    stand_in(placer, node, &placer->heard);
}

/* Leaves it only the tasks that it may have in its state. */
static void settle(om_placer *placer, om_live_node *node)
{
    om_node_state state = om_node_state_now(node);
    if (state != OM_UP) {
        om_node_evict(placer, node, state == OM_DRAIN);
        if (node->reserved_for)
            om_reserve_release(placer, node->reserved_for);
    }
    om_node_refresh(placer, node);
}

void om_node_silence(om_placer *placer, om_live_node *node)
{
    stand_in(placer, node, &placer->silent);
    settle(placer, node);
}

void om_node_forget(om_placer *placer, om_live_node *node)
{
    node->state = OM_DOWN;
    settle(placer, node);
    move_to_site(placer, node, NULL);
    move_to_rack(node, NULL);
    stand_in(placer, node, NULL);
    g_hash_table_remove(placer->nodes, node->name);
    g_queue_unlink(&placer->node_list, &node->listed);
    g_free(node->tenants.at);
    g_free(node->name);
    g_free(node);
}

void om_placer_remove_node(om_placer *placer, const char *name)
{
    om_live_node *node = g_hash_table_lookup(placer->nodes, name);
    if (node)
        om_node_forget(placer, node);
}

bool om_placer_knows_node(const om_placer *placer, const char *name)
{
    return g_hash_table_contains(placer->nodes, name);
}

static om_live_node *get_node(om_placer *placer, const char *name)
{
    om_live_node *node = g_hash_table_lookup(placer->nodes, name);
    if (node)
        return node;
    node = g_new0(om_live_node, 1);
    node->name = g_strdup(name);
    node->offered_slots = G_MAXINT;
    node->listed.data = node->in_line.data = node->in_reserved.data = node->in_group.data = node;
    g_hash_table_insert(placer->nodes, node->name, node);
    g_queue_push_tail_link(&placer->node_list, &node->listed);
    return node;
}

static void take_range(om_placer *placer, const om_cluster *reported, const om_node_range *range,
                       bool are_heard)
{
    om_site *site = get_site(placer, reported, range->kind);
    const char *rack =
        range->kind.rack < 0 ? NULL : om_names_get(&reported->rack_names, range->kind.rack);
    for (int id = range->first_node; id < range->first_node + range->node_count; id++) {
        om_live_node *node = get_node(placer, om_names_get(&reported->node_names, id));
        if (node->site != site)
            move_to_site(placer, node, site);
        if (g_strcmp0(node->rack, rack) != 0)
            move_to_rack(node, rack);
        node->state = range->kind.state;
        if (are_heard)
            om_node_hear(placer, node);
        settle(placer, node);
    }
}

bool om_placer_report_nodes(om_placer *placer, om_source nodes, bool are_heard, om_error *error)
{
    g_auto(om_cluster) reported = {.is_partial = true};
    om_cluster_copy_machines(&reported, &placer->model->input->cluster);
    if (!om_cluster_read_nodes(&reported, nodes, error))
        return false;
    int total = (int)placer->node_list.length;
    for (int id = 0; id < om_keys_count(&reported.node_names); id++)
        total += !om_placer_knows_node(placer, om_names_get(&reported.node_names, id));
    if (total > OM_MAX_LIVE_NODES)
        return om_fail(error, OM_ERROR_LIMIT, "this makes %d nodes, more than the limit of %d",
                       total, OM_MAX_LIVE_NODES);
    for (int r = 0; r < reported.node_ranges.count; r++)
        take_range(placer, &reported, &reported.node_ranges.at[r], are_heard);
    return true;
}
