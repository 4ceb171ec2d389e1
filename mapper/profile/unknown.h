/* What to assume for a pair that nobody measured: that it is forbidden where either app has a
 * known 0 on that machine type, and otherwise the app's worst known slowdown, or else anyone's. */
#ifndef OM_PROFILE_UNKNOWN_H
#define OM_PROFILE_UNKNOWN_H

#include "profile/rates.h"

typedef struct om_unknown_pairs om_unknown_pairs;

om_unknown_pairs *om_unknown_pairs_new(om_rates *rates);
void om_unknown_pairs_free(om_unknown_pairs *unknown);

/* Completes an app's slowdowns at a setting. `row` has NaN for the unknown ones, or is NULL if all
 * are unknown. */
void om_unknown_pairs_fill(om_unknown_pairs *unknown, int setting, int app, double *row);

#endif
