/* Saying which watts are missing. They are unknown, never 0. */
#ifndef OM_PROFILE_WATTS_H
#define OM_PROFILE_WATTS_H

#include "profile/rates.h"

/* Fails, naming the cells, unless every mix that can run has known watts. `purpose` is what needs
 * them, such as "the power cap". */
bool om_watts_require(const om_rates *rates, const char *purpose, om_error *error);

/* Reports that `purpose` needs the draw of an empty node of this type. */
bool om_watts_fail_empty(const om_cluster *cluster, int machine, bool power_down,
                         const char *purpose, om_error *error);

#endif
