/* machines.csv: a row for each machine type. */
#include <oppmap/limits.h>

#include "base/spelling.h"
#include "cluster/cluster.h"

enum {
    MACHINE,
    SLOTS,
    MHZ,
    IDLE_WATTS,
    SLEEP_WATTS,
    OTHER_WATTS,
    MEMORY_GB,
    COLUMN_COUNT
};

static const om_column COLUMNS[] = {
    [MACHINE] = {"machine", OM_REQUIRED},
    [SLOTS] = {"slots", OM_REQUIRED},
    [MHZ] = {"mhz", OM_OPTIONAL},
    [IDLE_WATTS] = {"idle_watts", OM_OPTIONAL},
    [SLEEP_WATTS] = {"sleep_watts", OM_OPTIONAL},
    [OTHER_WATTS] = {"other_watts", OM_OPTIONAL},
    [MEMORY_GB] = {"memory_gb", OM_OPTIONAL},
};

static void read_clocks(om_cluster *cluster, om_table *table, om_machine *machine)
{
    machine->first_clock = cluster->listed_mhz.count;
    char *rest = om_table_text(table, MHZ);
    for (char *item; !om_table_failed(table) && (item = om_table_item(table, MHZ, &rest));) {
        int mhz = (int)lround(om_table_item_number(table, MHZ, item, OM_MHZ_RANGE));
        for (int i = machine->first_clock; i < cluster->listed_mhz.count; i++)
            if (cluster->listed_mhz.at[i] == mhz)
                om_table_fail(table, MHZ, "%d MHz is listed twice", mhz);
        om_vector_push(cluster->listed_mhz, mhz);
        if (++machine->clock_count > OM_MAX_CLOCKS)
            om_table_fail(table, MHZ, "more clocks than the limit of %d", OM_MAX_CLOCKS);
    }
}

static void read_machine(om_cluster *cluster, om_table *table)
{
    const char *name = om_table_name(table, MACHINE);
    int id = om_names_add(&cluster->machine_names, name);
    if (id < cluster->machines.count)
        om_table_fail_duplicate(table, MACHINE, "machine type", name,
                                cluster->machines.at[id].line);
    if (id >= OM_MAX_MACHINES)
        om_table_fail(table, MACHINE, "more machine types than the limit of %d", OM_MAX_MACHINES);

    om_machine machine = {.line = om_table_at(table, -1).line};
    machine.slots = om_table_integer(table, SLOTS, (om_range){1, OM_MAX_SLOTS, 1});
    machine.memory_gb = om_table_number(table, MEMORY_GB, (om_range){0, 1e9, INFINITY});
    read_clocks(cluster, table, &machine);
    machine.idle_watts = om_table_number(table, IDLE_WATTS, OM_WATTS_RANGE);
    machine.sleep_watts = om_table_number(table, SLEEP_WATTS, OM_WATTS_RANGE);
    machine.other_watts = om_table_number(table, OTHER_WATTS, OM_WATTS_RANGE);
    if (machine.sleep_watts > machine.idle_watts)
        om_table_fail(table, SLEEP_WATTS, "%g W asleep is more than the %g W of idle_watts",
                      machine.sleep_watts, machine.idle_watts);
    om_vector_push(cluster->machines, machine);
}

bool om_cluster_read_machines(om_cluster *cluster, om_source source, om_error *error)
{
    cluster->machines_path = g_strdup(source.path);
    om_table *table = om_table_open(source, (om_schema){COLUMNS, COLUMN_COUNT}, error);
    while (om_table_next(table))
        read_machine(cluster, table);
    if (cluster->machines.count == 0)
        om_table_fail(table, -1, "the table has no machine types");
    return om_table_close(table);
}

void om_cluster_copy_machines(om_cluster *cluster, const om_cluster *source)
{
    if (!cluster->machines_path)
        cluster->machines_path = g_strdup(source->machines_path);
    for (int m = 0; m < source->machines.count; m++) {
        om_machine machine = source->machines.at[m];
        if (machine.is_implied)
            continue;
        for (int i = 0; i < machine.clock_count; i++)
            om_vector_push(cluster->listed_mhz, source->listed_mhz.at[machine.first_clock + i]);
        machine.first_clock = cluster->listed_mhz.count - machine.clock_count;
        machine.node_count = machine.line = 0;
        int id = om_names_add(&cluster->machine_names, om_names_get(&source->machine_names, m));
        if (id == cluster->machines.count)
            om_vector_push(cluster->machines, machine);
        cluster->machines.at[id] = machine;
    }
}

static bool are_equal(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

bool om_cluster_has_machines(const om_cluster *cluster, const om_cluster *other)
{
    for (int m = 0; m < other->machines.count; m++) {
        int id = om_names_find(&cluster->machine_names, om_names_get(&other->machine_names, m));
        if (other->machines.at[m].is_implied)
            continue;
        if (id < 0)
            return false;
        const om_machine *a = &cluster->machines.at[id];
        const om_machine *b = &other->machines.at[m];
        if (a->slots != b->slots || a->memory_gb != b->memory_gb ||
            a->clock_count != b->clock_count || !are_equal(a->idle_watts, b->idle_watts) ||
            !are_equal(a->sleep_watts, b->sleep_watts) ||
            !are_equal(a->other_watts, b->other_watts))
            return false;
        for (int i = 0; i < a->clock_count; i++)
            if (cluster->listed_mhz.at[a->first_clock + i] !=
                other->listed_mhz.at[b->first_clock + i])
                return false;
    }
    return true;
}

void om_cluster_imply_machine(om_cluster *cluster, const char *name)
{
    if (om_names_add(&cluster->machine_names, name) == cluster->machines.count)
        om_vector_push(cluster->machines, (om_machine){.slots = 1,
                                                       .idle_watts = NAN,
                                                       .sleep_watts = NAN,
                                                       .other_watts = NAN,
                                                       .memory_gb = INFINITY,
                                                       .is_implied = true});
}

bool om_cluster_fail_machine(const om_cluster *cluster, const char *name, om_location at,
                             om_error *error)
{
    g_autofree char *hint = om_spelling_hint(&cluster->machine_names, NULL, name);
    return om_fail_at(error, at, "unknown machine type '%s': it is not in %s%s", name,
                      cluster->machines_path, hint);
}
