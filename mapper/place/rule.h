/* The rules that can keep a task off a node. */
#ifndef OM_PLACE_RULE_H
#define OM_PLACE_RULE_H

/* In the order in which they are tested, so a later one means that a task came closer. */
typedef enum {
    OM_RULE_NONE,
    OM_RULE_SLOTS,
    OM_RULE_CANNOT_RUN,
    OM_RULE_MIN_SPEED,
    OM_RULE_CLOCK_LOSS,
    OM_RULE_POWER_CAP,
} om_rule;

/* Limits are met to within rounding, so that a cap or floor may be copied from a plan. */
static const double OM_ROUNDING = 1e-10;

#endif
