/* Jobs' rules held against the nodes. */
#include <oppmap/limits.h>

#include "cluster/cluster.h"

bool om_cluster_suits(const om_cluster *cluster, int labels, int requirement)
{
    int count = 0;
    const int *terms = om_keys_ints(&cluster->requirements, requirement, &count);
    for (int i = 0; i < count; i++)
        if (om_keys_set_has(&cluster->label_sets, labels, terms[i] / 2) == terms[i] % 2)
            return false;
    return true;
}

static void warn_of_unknown_memory(const om_cluster *cluster)
{
    for (int m = 0; m < cluster->machines.count; m++) {
        const om_machine *machine = &cluster->machines.at[m];
        om_location at = {
            .path = cluster->machines_path, .line = machine->line, .column = "memory_gb"};
        if (machine->node_count > 0 && isinf(machine->memory_gb))
            om_warn_at(cluster->warnings, at,
                       "jobs ask for memory, but '%s' gives none, so it sets no limit",
                       om_names_get(&cluster->machine_names, m));
    }
}

static void warn_of_unknown_racks(const om_cluster *cluster)
{
    for (int r = 0; r < cluster->node_ranges.count; r++) {
        const om_node_range *range = &cluster->node_ranges.at[r];
        if (range->kind.rack < 0) {
            om_warn_at(cluster->warnings,
                       (om_location){.path = cluster->jobs_path, .column = "max_per_rack"},
                       "nodes with no rack, such as '%s', each count as a rack of their own",
                       om_names_get(&cluster->node_names, range->first_node));
            return;
        }
    }
}

bool om_cluster_check_rules(const om_cluster *cluster, om_error *error)
{
    bool uses_memory = false;
    double rack_limits = 0;
    for (int r = 0; r < cluster->rules.count; r++) {
        uses_memory |= cluster->rules.at[r].memory_gb > 0;
        rack_limits += cluster->rules.at[r].max_per_rack < G_MAXINT;
    }
    if (uses_memory)
        warn_of_unknown_memory(cluster);
    if (rack_limits > 0)
        warn_of_unknown_racks(cluster);

    om_location at = {.path = cluster->jobs_path};
    if (rack_limits * om_keys_count(&cluster->rack_names) > OM_MAX_RULE_CELLS)
        return om_fail_at(error, at, "jobs with max_per_rack x racks is more than the limit of %d",
                          OM_MAX_RULE_CELLS);
    return (double)om_keys_count(&cluster->requirements) * om_keys_count(&cluster->label_sets) <=
               OM_MAX_RULE_CELLS ||
           om_fail_at(error, at, "distinct requires x distinct labels is more than the limit of %d",
                      OM_MAX_RULE_CELLS);
}
