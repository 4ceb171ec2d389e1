/* Lower clocks that need not be searched, proven from the pair formula without listing mixes. */
#ifndef OM_PLACE_PRICE_USELESS_H
#define OM_PLACE_PRICE_USELESS_H

#include "place/problem.h"

/* For each task class, whether mixes that hold it can be passed over at this setting, because they
 * lose too much to the lower clock or are no better than at the top one. NULL if none can. The
 * caller frees it. */
bool *om_useless_classes(const om_problem *problem, int node_class, int setting);

#endif
