/* The inside of an om_input. */
#ifndef OM_PROFILE_INPUT_H
#define OM_PROFILE_INPUT_H

#include <oppmap/input.h>

#include "cluster/roster.h"
#include "profile/profile.h"

struct om_input {
    om_cluster cluster;
    om_profile profile;
    int *profile_app;   /* for each app of the cluster; NULL if only profiles were read */
    om_roster *current; /* NULL unless re-planning */
    GPtrArray *warnings;
};

/* Each fails unless the input is as it says. */
bool om_input_require_cluster(const om_input *input, om_error *error);
bool om_input_refuse_current(const om_input *input, om_error *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_input, om_input_free)

#endif
