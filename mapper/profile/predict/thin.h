/* Keeping a fit's readings within its limit. */
#ifndef OM_PROFILE_PREDICT_THIN_H
#define OM_PROFILE_PREDICT_THIN_H

#include "base/random.h"
#include "profile/predict/fit.h"

/* Given how many readings each app has, the most to keep of any one. Those that have few keep
 * all. */
static inline int om_thin_quota(const int *counts, int apps)
{
    int low = 1;
    for (int high = OM_MOST_READINGS; low < high;) {
        int quota = (low + high + 1) / 2;
        gint64 kept = 0;
        for (int app = 0; app < apps; app++)
            kept += MIN(counts[app], quota);
        if (kept <= OM_MOST_READINGS)
            low = quota;
        else
            high = quota - 1;
    }
    return low;
}

static inline bool om_thin_keeps(om_random *random, int count, int quota)
{
    return count <= quota || om_random_below(random, count) < quota;
}

#endif
