/* Collects observations, checks them, and turns them into a profile. */
#ifndef OM_PROFILE_BUILDER_H
#define OM_PROFILE_BUILDER_H

#include "cluster/cluster.h"
#include "profile/profile.h"

/* A clock as rows give it, before it is snapped to a setting. */
typedef struct {
    om_setting named;
    int rows, line;
    int setting;
} om_named_clock;

typedef struct {
    int app, clock, corunners, line;
    double rate;
} om_row;

typedef struct {
    int row;
    double watts;
} om_row_watts;

typedef struct {
    om_observation_field unit; /* OM_FIELD_APP until the app has a row */
    int line;
    int set_of_one; /* the app as a lone co-runner; OM_ALONE until that is needed */
} om_app_record;

typedef struct {
    om_profile *profile;
    const om_cluster *cluster; /* with no machine types, any name is taken as one */
    om_location columns[OM_FIELD_COUNT];

    OM_VECTOR(om_app_record) apps;
    om_keys clock_keys;
    OM_VECTOR(om_named_clock) clocks;
    OM_VECTOR(om_row) rows;
    om_doubles weights; /* of each row; none if all count alike */
    OM_VECTOR(om_row_watts) watts;
    bool warned_of_package_watts;
} om_profile_builder;

/* Builds into `profile`, which must be zeroed but for its path. */
void om_profile_builder_init(om_profile_builder *builder, om_profile *profile,
                             const om_cluster *cluster);
void om_profile_builder_clear(om_profile_builder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_profile_builder, om_profile_builder_clear)

om_observation_sink om_profile_builder_sink(om_profile_builder *builder);

/* Once every observation is in, these two complete the profile, in this order. */
bool om_profile_builder_settle_clocks(om_profile_builder *builder, om_error *error);
bool om_profile_builder_average(om_profile_builder *builder, om_error *error);

static inline om_row_name om_profile_builder_row(const om_profile_builder *builder, int line)
{
    return om_name_row(builder->profile->path, line);
}

static inline om_location om_profile_builder_at(const om_profile_builder *builder,
                                                om_observation_field field, int line)
{
    om_location at = builder->columns[field];
    at.path = builder->profile->path;
    at.line = line;
    return at;
}

#endif
