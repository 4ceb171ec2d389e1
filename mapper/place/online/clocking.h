/* Choosing the clock of one node. */
#ifndef OM_PLACE_ONLINE_CLOCKING_H
#define OM_PLACE_ONLINE_CLOCKING_H

#include "place/score.h"

typedef struct {
    double watt_price;
    double most_watts; /* above the empty node's; NaN if that is not known */
    /* If not, the highest clock that keeps the rules will do, unless watts have a price. That is
     * enough to compare nodes by. */
    bool is_final;
} om_clock_aim;

typedef struct {
    int setting;
    double watts;  /* above the empty node's */
    double profit; /* its value, less the price of its watts */
} om_clocking;

/* Finds the best clock for a mix, whose own setting is ignored, or returns the rule that came
 * nearest to allowing one. Under a ratio goal the final clock is the most frugal. */
om_rule om_clocking_choose(const om_problem *problem, om_mix mix, om_clock_aim aim,
                           om_clocking *best);

#endif
