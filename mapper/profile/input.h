/* The inside of an om_input. */
#ifndef OM_PROFILE_INPUT_H
#define OM_PROFILE_INPUT_H

#include <oppmap/input.h>

#include "cluster/cluster.h"
#include "profile/profile.h"

struct om_input {
    om_cluster cluster;
    om_profile profile;
    int *profile_app; /* for each app of the cluster; NULL if only profiles were read */
    GPtrArray *warnings;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_input, om_input_free)

#endif
