#include "place/check.h"

static void check_company(om_audit *audit, const om_group *group, om_mix mix, int member)
{
    const om_cluster *cluster = audit->cluster;
    int job = mix.shares[member].id;
    if (om_cluster_rules(cluster, job)->exclusive && mix.size > 1)
        om_audit_flag(audit, OM_RULE_EXCLUSIVE, group, job, "it shares its node with '%s'",
                      om_names_get(&cluster->job_names, mix.shares[member == 0].id));
    for (int i = 0; i < member && om_keys_count(&cluster->foes) > 0; i++)
        if (om_cluster_are_foes(cluster, job, mix.shares[i].id))
            om_audit_flag(audit, OM_RULE_AVOID, group, job, "it must not share a node with '%s'",
                          om_names_get(&cluster->job_names, mix.shares[i].id));
}

void om_check_fit(om_audit *audit, const om_node_kind *kind, const om_group *group, om_mix mix)
{
    const om_cluster *cluster = audit->cluster;
    const om_machine *machine = &cluster->machines.at[kind->machine];
    int slots = 0;
    double memory_gb = 0;
    for (int i = 0; i < mix.size; i++) {
        om_share share = mix.shares[i];
        const om_rules *rules = om_cluster_rules(cluster, share.id);
        slots += share.count * rules->slots;
        memory_gb += share.count * rules->memory_gb;
        if (kind->state == OM_DOWN)
            om_audit_flag(audit, OM_RULE_STATE, group, share.id, "the node is down");
        if (rules->requirement >= 0 && !om_cluster_suits(cluster, kind->labels, rules->requirement))
            om_audit_flag(audit, OM_RULE_REQUIRES, group, share.id,
                          "the node's labels do not suit it");
        if (share.count > rules->max_per_node)
            om_audit_flag(audit, OM_RULE_MAX_PER_NODE, group, share.id,
                          "%d tasks on a node, and %d are allowed", share.count,
                          rules->max_per_node);
        if (kind->rack < 0 && share.count > rules->max_per_rack)
            om_audit_flag(audit, OM_RULE_MAX_PER_RACK, group, share.id,
                          "%d tasks on a node with no rack, and %d are allowed", share.count,
                          rules->max_per_rack);
        check_company(audit, group, mix, i);
    }
    if (slots > machine->slots)
        om_audit_flag(audit, OM_RULE_SLOTS, group, -1, "its tasks take %d slots of %d", slots,
                      machine->slots);
    if (memory_gb > machine->memory_gb * (1 + OM_CHECK_TOLERANCE))
        om_audit_flag(audit, OM_RULE_MEMORY, group, -1, "its tasks take %g GB of %g", memory_gb,
                      machine->memory_gb);
}
