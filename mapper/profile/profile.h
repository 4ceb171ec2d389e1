/* What was measured: observations with their clocks settled and their repeats averaged. */
#ifndef OM_PROFILE_PROFILE_H
#define OM_PROFILE_PROFILE_H

#include "cluster/cluster.h"
#include "profile/observation.h"

enum {
    OM_ALONE = 0
}; /* the empty set of co-runners */

/* A machine type at one of its clocks. */
typedef struct {
    int machine;
    int mhz; /* 0 where the type has one clock that nobody named */
} om_setting;

/* One app at one setting beside one set of co-runners. */
typedef struct {
    int corunners; /* in om_profile.app_sets */
    int count;     /* of rows */
    int line;      /* of the first of them */
    float spread;  /* their standard deviation over their mean */
    double rate;   /* their mean; 0 means that it cannot run */
} om_cell;

typedef struct {
    const om_cell *first, *end;
} om_cell_span;

typedef struct {
    char *path;
    om_keys app_names; /* co-runners too, which may have no rows of their own */
    bool *app_has_rows;
    om_keys machine_names; /* with the ids of machines.csv, where there is one */
    om_keys app_sets;      /* sorted arrays of app ids, with repeats */

    OM_VECTOR(om_setting) settings; /* by machine type, the top clock first */
    int *first_setting;             /* of each machine type, and one past the last */

    om_cell *cells; /* by setting, then app; the solo cell first, if there is one */
    int *first_cell;

    om_keys watts_mixes; /* a setting, then the sorted ids of every app on the node */
    om_doubles watts;    /* the mean for each */
} om_profile;

void om_profile_clear(om_profile *profile);

static inline om_cell_span om_profile_cells(const om_profile *profile, int setting, int app)
{
    const int *first = &profile->first_cell[setting * om_keys_count(&profile->app_names) + app];
    return (om_cell_span){profile->cells + first[0], profile->cells + first[1]};
}

/* NULL if the app was not measured alone. */
static inline const om_cell *om_cell_span_solo(om_cell_span cells)
{
    return cells.first < cells.end && cells.first->corunners == OM_ALONE ? cells.first : NULL;
}

/* The apps in a set, and how many they are. */
static inline const int *om_profile_set(const om_profile *profile, int set, int *count)
{
    return om_keys_ints(&profile->app_sets, set, count);
}

/* The app in a set of one, or else -1. */
static inline int om_profile_lone_app(const om_profile *profile, int set)
{
    int count = 0;
    const int *apps = om_profile_set(profile, set, &count);
    return count == 1 ? apps[0] : -1;
}

/* The cell beside these sorted co-runners. NULL if it was not measured, or `setting` is -1. */
const om_cell *om_profile_find(const om_profile *profile, int setting, int app, const int *others,
                               int count);

/* In `watts_mixes`, or -1. */
static inline int om_profile_solo_mix(const om_profile *profile, int setting, int app)
{
    return om_keys_find(&profile->watts_mixes, (int[]){setting, app}, 2 * sizeof(int));
}

/* NaN if they were not measured. */
static inline double om_profile_solo_watts(const om_profile *profile, int setting, int app)
{
    int mix = om_profile_solo_mix(profile, setting, app);
    return mix < 0 ? NAN : profile->watts.at[mix];
}

/* Whether its solo cell is a 0 at any clock of this type. */
bool om_profile_fails_alone(const om_profile *profile, int machine, int app);

/* By machine type, then app: whether any row of its own there is a 0. The caller frees it. */
bool *om_profile_find_zeros(const om_profile *profile);

/* The nearest of the clocks that the machines table lists for a type; 0 if it lists none. */
int om_profile_snap_to_list(const om_cluster *cluster, int machine, int mhz);

/* Real clock steps are 2% or more apart. */
static const double OM_NEAR_EQUAL_CLOCKS = 0.01;

/* 0 for the setting -1, which is that of an empty node or of a type with no profiles. */
static inline int om_profile_mhz(const om_profile *profile, int setting)
{
    return setting < 0 ? 0 : profile->settings.at[setting].mhz;
}

/* A machine type's setting with the nearest clock: the top one for 0, and -1 if it has none. */
int om_profile_nearest_setting(const om_profile *profile, int machine, int mhz);

/* The apps' names, joined by '&'. The caller frees it. */
char *om_profile_join(const om_profile *profile, const int *apps, int count);

/* Such as "xeon at 2400 MHz beside lbm&mcf". The caller frees it. */
char *om_profile_describe(const om_profile *profile, int setting, int corunners);

#endif
