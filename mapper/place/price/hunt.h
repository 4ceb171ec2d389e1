/* Exhaustive searches of one market for the mixes whose profit is above a threshold. */
#ifndef OM_PLACE_PRICE_HUNT_H
#define OM_PLACE_PRICE_HUNT_H

#include "place/price/pricer.h"

enum {
    OM_DEEPEST_HUNT = 32
};

typedef struct om_hunt om_hunt;
struct om_hunt {
    om_pricer *pricer;
    double threshold;
    double work; /* left, in class evaluations; below 0 once the hunt has given up */
    int polls;

    /* Called for each mix that may be above the threshold. It may raise the threshold. */
    void (*visit)(om_hunt *hunt, om_mix mix);
    void *context;
};

/* Visits the mixes of `tasks` tasks that the pair formula rates above the threshold. */
void om_hunt_mixes(om_hunt *hunt, om_market *market, int tasks);

/* Visits nothing, but returns a bound on those mixes' profit, of the threshold or more, from their
 * samples of a smaller size. The bound is void if the hunt gives up. */
double om_hunt_bound(om_hunt *hunt, om_market *market, int tasks, int sample);

/* Visits the mixes above the threshold for which a measurement overrides the formula. */
void om_hunt_measured(om_hunt *hunt, om_market *market);

/* Charges for work. False once the work or the time is used up. */
static inline bool om_hunt_spend(om_hunt *hunt, double work)
{
    if (++hunt->polls % 256 == 0 && om_deadline_passed(hunt->pricer->deadline))
        hunt->work = -1;
    hunt->work -= work;
    return hunt->work >= 0;
}

#endif
