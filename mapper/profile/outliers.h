/* Finds repeats that are far from the other rows of their cell, and so pull its mean. */
#ifndef OM_PROFILE_OUTLIERS_H
#define OM_PROFILE_OUTLIERS_H

#include "profile/builder.h"

/* Starts zeroed. */
typedef struct {
    int count;
    om_row worst;
    double worst_ratio, usual_rate; /* the ratio is above 1 */
} om_outliers;

/* Looks through the rows of one app at one setting, whose `cells` have been averaged. */
void om_outliers_find(om_outliers *outliers, const om_profile_builder *builder, const int *rows,
                      int count, om_cell_span cells);

/* One warning for them all, which names the worst. */
void om_outliers_warn(const om_outliers *outliers, const om_profile_builder *builder);

#endif
