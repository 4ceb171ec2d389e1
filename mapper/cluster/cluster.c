#include "cluster/cluster.h"

void om_cluster_clear(om_cluster *cluster)
{
    g_free(cluster->machines_path);
    g_free(cluster->jobs_path);
    om_keys_clear(&cluster->machine_names);
    g_free(cluster->machines.at);
    g_free(cluster->listed_mhz.at);
    om_keys_clear(&cluster->node_names);
    g_free(cluster->node_ranges.at);
    om_keys_clear(&cluster->rack_names);
    om_keys_clear(&cluster->label_names);
    om_keys_clear(&cluster->label_sets);
    g_free(cluster->rules.at);
    om_keys_clear(&cluster->requirements);
    om_keys_clear(&cluster->preferences);
    om_keys_clear(&cluster->foes);
    om_keys_clear(&cluster->job_names);
    g_free(cluster->jobs.at);
    om_keys_clear(&cluster->app_names);
    g_free(cluster->app_first_at.at);
}

static int compare_with_range(const void *node, const void *range)
{
    int offset = *(const int *)node - ((const om_node_range *)range)->first_node;
    return offset < 0 ? -1 : offset >= ((const om_node_range *)range)->node_count;
}

const om_node_range *om_cluster_range_of(const om_cluster *cluster, int node)
{
    return bsearch(&node, cluster->node_ranges.at, cluster->node_ranges.count,
                   sizeof(om_node_range), compare_with_range);
}
