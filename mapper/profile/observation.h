/* One measurement, and the interface through which whatever produces them hands them on. */
#ifndef OM_PROFILE_OBSERVATION_H
#define OM_PROFILE_OBSERVATION_H

#include "base/table.h"

/* The columns of profiles.csv. */
typedef enum {
    OM_FIELD_APP,
    OM_FIELD_MACHINE,
    OM_FIELD_IPS,
    OM_FIELD_RATE,
    OM_FIELD_SECONDS,
    OM_FIELD_MHZ,
    OM_FIELD_CORUNNERS,
    OM_FIELD_WATTS,
    OM_FIELD_PACKAGE_WATTS,
    OM_FIELD_UNIX_SECONDS,
    OM_FIELD_COUNT,
} om_observation_field;

typedef struct {
    const char *app;
    const char *machine;
    int mhz; /* 0 if not given */
    const char *const *corunners;
    int corunner_count;
    om_observation_field unit;   /* IPS, RATE or SECONDS */
    double value;                /* in that unit; 0 means that it cannot run */
    double watts, package_watts; /* NaN if not given */
    gint64 unix_seconds;         /* when it was measured; 0 if not given */
    double weight;               /* in the mean of its repeats; 0 in every row if all count alike */

    int line;
    const om_location *columns; /* where each field is in the source, for messages */
} om_observation;

typedef struct {
    bool (*add)(void *context, const om_observation *observation, om_error *error);
    void *context;
} om_observation_sink;

/* Hands every row of a profiles table to `sink`. */
bool om_observations_read(om_source source, om_observation_sink sink, om_error *error);

/* Whether its numbers are in the ranges that a table's must be in. */
bool om_observation_is_sound(const om_observation *observation);

const char *om_observation_field_name(om_observation_field field);

#endif
