/* Why tasks are unplaced: whether they can never fit or only not now, and which rule blocks
 * them. */
#ifndef OM_PLACE_REASON_H
#define OM_PLACE_REASON_H

#include "place/check.h"
#include "place/solver.h"

typedef struct {
    om_rule rule;
    bool is_never; /* not even with every node up and empty */
} om_reason;

/* For each job; meaningful for those with unplaced tasks. The caller frees the list. */
om_reason *om_reasons(const om_solver *solver, const om_layout *placement, const om_audit *audit);

const char *om_reason_text(om_reason reason);

/* The rule that the drafted change breaks, given its edits' worst `scored` rule; or
 * OM_RULE_NONE. */
om_rule om_reason_against_change(om_board *board, om_rule scored);

#endif
