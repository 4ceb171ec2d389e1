/* The model as it looks to a policy that knows only part of it (the mapping paper's Table 3).
 * Forbidden pairs stay forbidden, since every policy obeys the rules. */
#ifndef OM_PROFILE_BELIEF_H
#define OM_PROFILE_BELIEF_H

#include "profile/rates.h"

typedef enum {
    OM_SLOWDOWNS_UNKNOWN,
    OM_SLOWDOWNS_OF_ONE_MACHINE, /* the type with the most measured pairs, at its top clock */
    OM_SLOWDOWNS_OF_EACH_MACHINE,
} om_known_slowdowns;

/* Without solo rates, every app is taken to run in step with the clock on every machine type. The
 * result has no watts, and must not outlive `truth`. */
om_rates *om_belief_new(const om_rates *truth, bool knows_solo, om_known_slowdowns slowdowns);

#endif
