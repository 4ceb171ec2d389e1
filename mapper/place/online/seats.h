/* Searching the cluster for the best places for one task. */
#ifndef OM_PLACE_ONLINE_SEATS_H
#define OM_PLACE_ONLINE_SEATS_H

#include "place/online/offer.h"

typedef struct {
    int limit;  /* of the offers to keep */
    int window; /* of the groups that would take the task, how many to look at */
    bool only_heard;
    const char *const *candidates;
    int candidate_count;
} om_seat_search;

/* Leaves the best offers in placer->finds, best first. Returns the rule that came nearest to
 * allowing one. */
om_rule om_seats_find(om_placer *placer, om_live_job *job, om_seat_search search);

/* The next node after `node` for which an offer holds, or NULL. */
om_live_node *om_seats_next(om_placer *placer, const om_offer *offer, om_live_node *node);

#endif
