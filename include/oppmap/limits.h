/* The largest inputs that oppmap takes. Larger ones are refused as soon as they are seen. */
#ifndef OPPMAP_LIMITS_H
#define OPPMAP_LIMITS_H

enum {
    OM_MAX_NODES = 5000000,
    OM_MAX_TASKS = 50000000,
    OM_MAX_JOBS = 20000000,
    OM_MAX_PROFILE_ROWS = 60000000,
    OM_MAX_MACHINES = 10000,
    OM_MAX_CLOCKS = 256,               /* of one machine type */
    OM_MAX_SLOTS = 4096,               /* of one node */
    OM_MAX_SOLO_CELLS = 50000000,      /* apps x (machine type, clock) settings */
    OM_MAX_PAIR_CELLS = 250000000,     /* planned apps x those with pair rows x settings */
    OM_MAX_PREFERRED_NODES = 50000000, /* over all jobs */
    OM_MAX_RULE_CELLS = 100000000, /* jobs with a rack limit x racks; requirements x label sets */
    OM_MAX_PREDICTED_APPS = 50000, /* in the profiles */
    OM_MAX_PREDICTED_PAIRS = 15000000, /* in one plan or rank; past it, no pair is predicted */
    OM_MAX_QUERIES = 10000000,
    OM_MAX_LIVE_NODES = 1000000,             /* that a service follows */
    OM_MAX_LIVE_JOBS = 1000000,              /* the same */
    OM_MAX_REPORTED_NAMES = 1000000,         /* of nodes, in one report to it */
    OM_MAX_REQUEST_BYTES = 64 * 1024 * 1024, /* of a plan or a batch */
    OM_MAX_NAME_BYTES = 255,
    OM_MAX_ROW_BYTES = 16 * 1024 * 1024,
};

#endif
