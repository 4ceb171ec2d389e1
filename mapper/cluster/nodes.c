/* nodes.csv: a row for each node, or for a host list of like nodes. */
#include <oppmap/limits.h>

#include "base/hostlist.h"
#include "cluster/cluster.h"

enum {
    NODE,
    MACHINE,
    STATE,
    LABELS,
    RACK,
    COLUMN_COUNT
};

static const om_column COLUMNS[] = {
    [NODE] = {"node", OM_REQUIRED},   [MACHINE] = {"machine", OM_REQUIRED},
    [STATE] = {"state", OM_OPTIONAL}, [LABELS] = {"labels", OM_OPTIONAL},
    [RACK] = {"rack", OM_OPTIONAL},
};

const char *const om_node_state_names[] = {
    [OM_UP] = "up", [OM_DRAIN] = "drain", [OM_DOWN] = "down", NULL};

typedef struct {
    om_cluster *cluster;
    om_table *table;
    om_error *error;
    om_ints lines; /* of each node */
    om_ints labels;
} node_reader;

bool om_cluster_count_hosts(om_table *table, int column, double *total, int limit)
{
    const char *list = om_table_text(table, column);
    double count = 0;
    const char *fault = om_hostlist_count(list, &count);
    *total += count;
    if (fault)
        om_table_fail(table, column, "'%.60s' is not a node name or host list: %s", list, fault);
    if (*total > limit)
        om_table_fail(table, column, "'%.60s' makes %.15g nodes, more than the limit of %d", list,
                      *total, limit);
    return !om_table_failed(table);
}

static bool add_node(const char *name, void *context)
{
    node_reader *reader = context;
    name = om_table_item_name(reader->table, NODE, name);
    int id = om_names_add(&reader->cluster->node_names, name);
    if (id < reader->lines.count)
        return om_table_fail_duplicate(reader->table, NODE, "node", name, reader->lines.at[id]);
    om_vector_push(reader->lines, om_table_at(reader->table, -1).line);
    return true;
}

static int read_labels(node_reader *reader)
{
    char *rest = om_table_text(reader->table, LABELS);
    for (char *item; (item = om_table_item(reader->table, LABELS, &rest));) {
        /* Taken as one label, "ssd,gpu" would slip past a job that requires !ssd. */
        if (strpbrk(item, "!,;|"))
            om_table_fail(reader->table, LABELS, "write plain labels joined by '&', as in ssd&gpu");
        om_vector_push(reader->labels,
                       om_names_add_folded(&reader->cluster->label_names,
                                           om_table_item_name(reader->table, LABELS, item)));
    }
    return om_keys_add_set(&reader->cluster->label_sets, &reader->labels);
}

static om_node_kind read_kind(node_reader *reader)
{
    om_table *table = reader->table;
    om_cluster *cluster = reader->cluster;
    const char *machine = om_table_name(table, MACHINE);
    const char *rack = om_table_name(table, RACK);
    om_node_kind kind = {.machine = om_names_find(&cluster->machine_names, machine),
                         .rack = *rack ? om_names_add_folded(&cluster->rack_names, rack) : -1};
    if (kind.machine < 0 && !om_table_failed(table)) {
        om_cluster_fail_machine(cluster, machine, om_table_at(table, MACHINE), reader->error);
        om_table_abandon(table);
    }
    kind.state = om_table_choice(table, STATE, om_node_state_names);
    kind.labels = read_labels(reader);
    return kind;
}

static void add_range(om_cluster *cluster, om_node_range range)
{
    cluster->machines.at[range.kind.machine].node_count += range.node_count;
    int last = cluster->node_ranges.count - 1;
    if (last >= 0 &&
        memcmp(&cluster->node_ranges.at[last].kind, &range.kind, sizeof range.kind) == 0)
        cluster->node_ranges.at[last].node_count += range.node_count;
    else
        om_vector_push(cluster->node_ranges, range);
}

static void read_nodes(node_reader *reader)
{
    om_node_range range = {.first_node = reader->lines.count};
    om_cluster_count_hosts(reader->table, NODE, &(double){range.first_node},
                           reader->cluster->is_partial ? OM_MAX_REPORTED_NAMES : OM_MAX_NODES);
    range.kind = read_kind(reader);
    if (om_table_failed(reader->table) ||
        !om_hostlist_expand(om_table_text(reader->table, NODE), add_node, reader))
        return;
    range.node_count = reader->lines.count - range.first_node;
    add_range(reader->cluster, range);
}

bool om_cluster_read_nodes(om_cluster *cluster, om_source source, om_error *error)
{
    om_table *table = om_table_open(source, (om_schema){COLUMNS, COLUMN_COUNT}, error);
    node_reader reader = {.cluster = cluster, .table = table, .error = error};
    while (om_table_next(table))
        read_nodes(&reader);
    if (reader.lines.count == 0)
        om_table_fail(table, -1, "the table has no nodes");
    g_free(reader.lines.at);
    g_free(reader.labels.at);
    return om_table_close(table);
}
