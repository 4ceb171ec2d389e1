/* Predicts the share of its solo rate that an app keeps beside another, from other pairs. */
#ifndef OM_PROFILE_PREDICT_PAIRS_H
#define OM_PROFILE_PREDICT_PAIRS_H

#include "profile/predict/spot.h"

typedef struct om_pairs om_pairs;

/* Only looks at what there is; the first guess makes the fit. The arguments must outlive it. */
om_pairs *om_pairs_new(const om_profile *profile, om_deadline *deadline);
void om_pairs_free(om_pairs *pairs);

/* Whether enough was measured to say anything of pairs with this app. */
bool om_pairs_cover(const om_pairs *pairs, int app);

/* Of the share's log. OM_NO_GUESS unless both apps are covered, or if the deadline passed. */
om_guess om_pairs_guess(om_pairs *pairs, om_spot spot, int app, int other, unsigned world);

#endif
