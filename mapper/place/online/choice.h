/* Which waiting job gets a free slot of the node whose heartbeat this is. */
#ifndef OM_PLACE_ONLINE_CHOICE_H
#define OM_PLACE_ONLINE_CHOICE_H

#include "place/online/live.h"

typedef struct {
    om_live_job *job;   /* NULL if none */
    bool is_concession; /* better nodes have room, but it has waited long enough for them */
    /* One that does not fit now, is owed the slot more than that job, and would fit in time. */
    om_live_job *owed;

    om_live_job *held; /* one that was held back for a better node */
    om_rule nearest;   /* the rule that came nearest to allowing another */
} om_choice;

om_choice om_choose(om_placer *placer, om_live_node *node);

/* Whether one of its tasks, or for an all-or-none job the first of them, could start there now. */
om_rule om_choice_offer(om_placer *placer, om_live_node *node, om_live_job *job, om_offer *offer);

#endif
