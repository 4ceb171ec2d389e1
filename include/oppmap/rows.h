/* Rows of the tables, as programs hand them to a service. */
#ifndef OPPMAP_ROWS_H
#define OPPMAP_ROWS_H

#include <stdint.h>

typedef enum {
    OM_UNIT_IPS,
    OM_UNIT_RATE,
    OM_UNIT_SECONDS
} om_unit;

typedef struct {
    const char *app, *machine;
    int mhz; /* 0 if the type has one clock that nobody names */
    const char *const *corunners;
    int corunner_count;
    om_unit unit;
    double value;                /* 0 means that it cannot run */
    double watts, package_watts; /* 0 if unknown */
    int64_t unix_seconds;        /* 0 for now */
} om_profile_row;

typedef struct {
    const char *machine;
    int slots;
    double memory_gb; /* NaN for no limit */
} om_machine_row;

typedef struct {
    const char *node; /* a name or a host list */
    const char *machine;
    const char *state;  /* up, drain or down */
    const char *labels; /* joined by '&'; may be empty */
    const char *rack;   /* may be empty */
} om_node_row;

/* What became of the rows that were sent. */
typedef struct {
    int added;
    int known; /* were there already, and were left as they are */
} om_stored;

#endif
