/* How much of some plans hangs on each run that nobody has made. */
#ifndef OM_PLACE_STAKES_H
#define OM_PLACE_STAKES_H

#include "place/forecast.h"
#include "place/layout.h"

/* Apps have the profile's ids. */
typedef struct {
    int setting; /* or -1 - machine, for a type that has no rows */
    int app;
    int other; /* -1 for a run alone */
} om_experiment;

typedef struct {
    om_experiment run;
    double stake; /* summed over the plans */
    int plans, last_plan;
} om_stake;

/* Starts zeroed but for the forecast. */
typedef struct {
    const om_forecast *forecast;
    om_keys runs;
    OM_VECTOR(om_stake) stakes;
    int plans;
} om_stakes;

/* `placement` is over jobs. */
void om_stakes_add_plan(om_stakes *stakes, const om_layout *placement);

/* Adds the solo runs that no plan can use yet: of apps that have no speed on any node, and on types
 * that have no rows. */
void om_stakes_add_strangers(om_stakes *stakes);

om_estimate om_stakes_rate(const om_stakes *stakes, om_experiment run);

void om_stakes_clear(om_stakes *stakes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_stakes, om_stakes_clear)

#endif
