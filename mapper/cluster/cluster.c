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
    om_keys_clear(&cluster->job_names);
    g_free(cluster->jobs.at);
    om_keys_clear(&cluster->app_names);
    g_free(cluster->app_first_at.at);
}
