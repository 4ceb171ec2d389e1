/* Where a cell is, in the terms of a fit. */
#ifndef OM_PROFILE_PREDICT_SPOT_H
#define OM_PROFILE_PREDICT_SPOT_H

#include <math.h>

#include "profile/predict/fit.h"
#include "profile/profile.h"

/* A machine type that has rows, at any clock. */
typedef struct {
    int machine, mhz;
    int setting; /* -1 if that clock has no rows */
} om_spot;

static inline om_spot om_spot_of(const om_profile *profile, int setting)
{
    om_setting at = profile->settings.at[setting];
    return (om_spot){at.machine, at.mhz, setting};
}

static inline om_point om_spot_point(const om_profile *profile, om_spot spot, int app, int other)
{
    int top_mhz = profile->settings.at[profile->first_setting[spot.machine]].mhz;
    return (om_point){{app, spot.machine, other, spot.setting},
                      spot.mhz == top_mhz ? 0 : logf((float)spot.mhz / (float)top_mhz)};
}

static inline bool om_readings_have_clocks(const om_readings *readings)
{
    for (int i = 0; i < readings->count; i++)
        if (readings->at[i].at.clock != 0)
            return true;
    return false;
}

static const om_guess OM_NO_GUESS = {NAN, NAN, NAN};

#endif
