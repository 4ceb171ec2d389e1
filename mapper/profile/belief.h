/* The model as it looks to a policy that knows only part of it (the mapping paper's Table 3).
 * Forbidden pairs stay forbidden, since every policy obeys the rules. */
#ifndef OM_PROFILE_BELIEF_H
#define OM_PROFILE_BELIEF_H

#include "profile/rates.h"

typedef enum {
    OM_SOLO_ALL_ALIKE,
    OM_SOLO_BY_CLOCK, /* every app runs in step with the clock, on every machine type */
    OM_SOLO_MEASURED,
} om_known_solo;

typedef enum {
    OM_SLOWDOWNS_UNKNOWN,
    OM_SLOWDOWNS_OF_ONE_MACHINE, /* the type with the most measured pairs, at its top clock */
    OM_SLOWDOWNS_OF_EACH_MACHINE,
} om_known_slowdowns;

/* The result has no watts, and must not outlive `truth`. */
om_rates *om_belief_new(const om_rates *truth, om_known_solo solo, om_known_slowdowns slowdowns);

#endif
