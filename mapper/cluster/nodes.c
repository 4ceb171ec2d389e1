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
    [NODE] = {"node", OM_REQUIRED},      [MACHINE] = {"machine", OM_REQUIRED},
    [STATE] = {"state", OM_UNSUPPORTED}, [LABELS] = {"labels", OM_UNSUPPORTED},
    [RACK] = {"rack", OM_UNSUPPORTED},
};

typedef struct {
    om_cluster *cluster;
    om_table *table;
    om_error *error;
    om_ints lines; /* of each node */
} node_reader;

static bool add_node(const char *name, void *context)
{
    node_reader *reader = context;
    name = om_table_item_name(reader->table, NODE, name);
    int id = om_names_add(&reader->cluster->node_names, name);
    if (id < reader->lines.count)
        return om_table_fail(reader->table, NODE, "duplicate node '%s', first on line %d", name,
                             reader->lines.at[id]);
    om_vector_push(reader->lines, om_table_at(reader->table, -1).line);
    return true;
}

static void add_range(om_cluster *cluster, om_node_range range)
{
    cluster->machines.at[range.machine].node_count += range.node_count;
    int last = cluster->node_ranges.count - 1;
    if (last >= 0 && cluster->node_ranges.at[last].machine == range.machine)
        cluster->node_ranges.at[last].node_count += range.node_count;
    else
        om_vector_push(cluster->node_ranges, range);
}

static void read_nodes(node_reader *reader)
{
    om_table *table = reader->table;
    const char *list = om_table_text(table, NODE);
    om_node_range range = {.first_node = reader->lines.count};
    double count = 0;
    const char *fault = om_hostlist_count(list, &count);
    if (fault)
        om_table_fail(table, NODE, "'%.60s' is not a node name or host list: %s", list, fault);
    if (range.first_node + count > OM_MAX_NODES)
        om_table_fail(table, NODE, "'%.60s' makes %.15g nodes, more than the limit of %d", list,
                      range.first_node + count, OM_MAX_NODES);
    const char *machine = om_table_name(table, MACHINE);
    range.machine = om_names_find(&reader->cluster->machine_names, machine);
    if (range.machine < 0 && !om_table_failed(table)) {
        om_cluster_fail_machine(reader->cluster, machine, om_table_at(table, MACHINE),
                                reader->error);
        om_table_abandon(table);
    }
    if (om_table_failed(table) || !om_hostlist_expand(list, add_node, reader))
        return;
    range.node_count = (int)count;
    add_range(reader->cluster, range);
}

bool om_cluster_read_nodes(om_cluster *cluster, const char *path, om_error *error)
{
    om_table *table = om_table_open(path, (om_schema){COLUMNS, COLUMN_COUNT}, error);
    node_reader reader = {.cluster = cluster, .table = table, .error = error};
    while (om_table_next(table))
        read_nodes(&reader);
    if (reader.lines.count == 0)
        om_table_fail(table, -1, "the table has no nodes");
    g_free(reader.lines.at);
    return om_table_close(table);
}
