/* Whether two apps that nobody measured together can run together at all. */
#ifndef OM_PROFILE_PREDICT_RISK_H
#define OM_PROFILE_PREDICT_RISK_H

#include "profile/profile.h"

typedef struct om_risk om_risk;

/* The profile must outlive it. */
om_risk *om_risk_new(const om_profile *profile);
void om_risk_free(om_risk *risk);

/* The chance that they cannot. It is 0 or 1 where a row of either shows it. */
double om_risk_chance(const om_risk *risk, int machine, int app, int other);

/* Whether plans must keep them apart: by the model's rule on known zeros, or by their chance. Two
 * apps that a row shows running together on this type are not an unknown pair to that rule. */
bool om_risk_forbids(const om_risk *risk, int machine, int app, int other);

#endif
