/* Keeping nodes free, and watts under a cap, for a job that smaller tasks would otherwise always
 * get ahead of. */
#ifndef OM_PLACE_ONLINE_RESERVE_H
#define OM_PLACE_ONLINE_RESERVE_H

#include "place/online/offer.h"

/* Whether keeping this node free could help a job that does not fit it now. */
bool om_reserve_would_help(const om_placer *placer, const om_live_node *node,
                           const om_live_job *job);

/* False if the job would not fit even an empty cluster; it then does not ask again for a while. */
bool om_reserve_node(om_placer *placer, om_live_node *node, om_live_job *job);

void om_reserve_release(om_placer *placer, om_live_job *job);
void om_reserve_end_lapsed(om_placer *placer);

#endif
