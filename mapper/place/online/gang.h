/* All-or-none jobs. Their tasks are booked on nodes all at once, and handed out as callers ask. */
#ifndef OM_PLACE_ONLINE_GANG_H
#define OM_PLACE_ONLINE_GANG_H

#include "place/online/seats.h"

/* Whether it is worth trying to book the job's waiting tasks now. */
bool om_gang_may_fit(const om_placer *placer, const om_live_job *job);

/* Books every waiting task or none, starting on `first`, which is NULL or has made an offer. A
 * trial only says whether it could. */
bool om_gang_book(om_placer *placer, om_live_job *job, om_live_node *first, om_seat_search search,
                  bool is_trial);

/* Lets its booked tasks wait again. */
void om_gang_cancel(om_placer *placer, om_live_job *job);

/* Before booked tasks are handed out: if some have lost their nodes, books those again or
 * cancels. */
void om_gang_mend(om_placer *placer, om_live_job *job, om_seat_search search);

#endif
