/* The rules that can keep a task off a node. */
#ifndef OM_PLACE_RULE_H
#define OM_PLACE_RULE_H

/* In the order in which they are tested, so a later one means that a task came closer. */
typedef enum {
    OM_RULE_NONE,
    OM_RULE_REQUIRES,
    OM_RULE_PREFERS,
    OM_RULE_STATE,
    OM_RULE_SLOTS,
    OM_RULE_MEMORY,
    OM_RULE_EXCLUSIVE,
    OM_RULE_AVOID,
    OM_RULE_MAX_PER_NODE,
    OM_RULE_CANNOT_RUN,
    OM_RULE_MIN_SPEED,
    OM_RULE_CLOCK_LOSS,
    /* Those below span nodes. */
    OM_RULE_MAX_PER_RACK,
    OM_RULE_POWER_CAP,
    OM_RULE_ALL_OR_NONE,
    OM_RULE_JOB_SLOWDOWN,
    OM_RULE_MAX_MOVES,
    OM_RULE_PINNED,
    OM_RULE_CLOCK,
    OM_RULE_TASKS,
} om_rule;

/* The column or option that sets the rule. */
const char *om_rule_name(om_rule rule);

/* Limits are met to within rounding, so that a cap or floor may be copied from a plan. */
static const double OM_ROUNDING = 1e-10;

#endif
