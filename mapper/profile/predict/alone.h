/* Predicts a quantity of an app that runs alone, its rate or its watts, from other apps, machine
 * types and clocks. */
#ifndef OM_PROFILE_PREDICT_ALONE_H
#define OM_PROFILE_PREDICT_ALONE_H

#include "profile/predict/spot.h"

typedef struct {
    /* Above 0, or else 0 where there is none. */
    double (*get)(const void *context, int setting, int app);
    const void *context;
    bool has_own_units;
} om_quantity;

typedef struct om_alone om_alone;

/* Only looks at what there is; the first guess makes the fit. The arguments must outlive it. */
om_alone *om_alone_new(const om_profile *profile, om_quantity quantity, om_deadline *deadline);
void om_alone_free(om_alone *alone);

/* Whether enough was measured to say anything of this cell. */
bool om_alone_covers(const om_alone *alone, om_spot spot, int app);

/* Of the quantity's log. OM_NO_GUESS unless the cell is covered, or if the deadline passed. */
om_guess om_alone_guess(om_alone *alone, om_spot spot, int app, unsigned world);

#endif
