#include "place/rule.h"

const char *om_rule_name(om_rule rule)
{
    static const char *const names[] = {
        [OM_RULE_NONE] = 0,
        [OM_RULE_REQUIRES] = "requires",
        [OM_RULE_PREFERS] = "remote_speed",
        [OM_RULE_STATE] = "state",
        [OM_RULE_SLOTS] = "slots",
        [OM_RULE_MEMORY] = "memory_gb",
        [OM_RULE_EXCLUSIVE] = "exclusive",
        [OM_RULE_AVOID] = "avoid",
        [OM_RULE_MAX_PER_NODE] = "max_per_node",
        [OM_RULE_CANNOT_RUN] = "cannot_run",
        [OM_RULE_MIN_SPEED] = "min_speed",
        [OM_RULE_CLOCK_LOSS] = "max_slowdown",
        [OM_RULE_MAX_PER_RACK] = "max_per_rack",
        [OM_RULE_POWER_CAP] = "power_cap",
        [OM_RULE_ALL_OR_NONE] = "all_or_none",
        [OM_RULE_JOB_SLOWDOWN] = "max_slowdown",
        [OM_RULE_MAX_MOVES] = "max_moves",
        [OM_RULE_PINNED] = "pinned",
        [OM_RULE_CLOCK] = "mhz",
        [OM_RULE_TASKS] = "tasks",
    };
    return names[rule];
}
