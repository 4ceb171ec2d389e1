/* Keeps the placer's model and prices fresh, in the background. */
#ifndef OM_SERVICE_PRICING_H
#define OM_SERVICE_PRICING_H

#include "service/state.h"

/* Release it with g_free, after the workers. */
om_pricing *om_pricing_new(om_service *service);

/* Starts whatever is stale and due. It is cheap enough for every call. */
void om_pricing_poll(om_pricing *pricing);

/* Takes the model of a change to the store, if it has one. Changes must come in order. */
void om_pricing_follow(om_pricing *pricing, om_store_outcome *outcome);

typedef struct {
    double solves;
    double last_seconds; /* that one took; NaN before the first */
    bool is_solving;
    bool is_stale; /* whether anything has changed since the last one began */
} om_pricing_record;

om_pricing_record om_pricing_get_record(const om_pricing *pricing);

#endif
