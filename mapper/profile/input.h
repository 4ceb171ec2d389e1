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

/* Observations that are kept elsewhere than in a table. They may be of any machine type. */
typedef struct {
    const char *name;
    const om_cluster *machines;             /* the types that are kept with them */
    const om_keys *(*begin)(void *context); /* returns every type that they name */
    bool (*read)(void *context, om_observation_sink sink, om_error *error);
    void *context;
} om_stored_profiles;

/* A table with no path is absent. Nodes and jobs go together. */
typedef struct {
    om_source machines, profiles, nodes, jobs, current;
    const om_stored_profiles *stored; /* in place of the profiles and of absent machines; or NULL */
} om_sources;

om_input *om_input_from(const om_sources *sources, om_error *error);

/* As om_input_read if `is_whole`, and else as om_input_read_profiles. `stored` may be NULL. */
om_input *om_input_from_files(const om_files *files, bool is_whole,
                              const om_stored_profiles *stored, om_error *error);

/* The file of a table such as "jobs": the one `given`, or else the folder's. Leaves `path` NULL
 * where a table that is not required is absent. The caller frees it. */
bool om_files_locate(const om_files *files, const char *given, const char *table, bool required,
                     char **path, om_error *error);

/* Each fails unless the input is as it says. */
bool om_input_require_cluster(const om_input *input, om_error *error);
bool om_input_refuse_current(const om_input *input, om_error *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_input, om_input_free)

#endif
