/* What each kind of outlet supplies. */
#ifndef OM_SERVICE_OUTLET_KIND_H
#define OM_SERVICE_OUTLET_KIND_H

#include "service/outlet.h"
#include "store/store.h"

/* The held rows of one source. Their ids are their lines in it. */
typedef struct {
    const char *source;
    int first, count;
} om_parcel;

typedef struct {
    bool (*open)(om_outlet *outlet, om_error *error);
    bool (*write)(om_outlet *outlet, om_parcel parcel, om_stored *stored, om_error *error);
    bool (*recall)(om_outlet *outlet, om_observation_sink sink, om_error *error);
    bool (*add_machines)(om_outlet *outlet, const om_machine_row *rows, int count,
                         om_stored *stored, om_error *error); /* NULL for CSV */
    bool (*check)(const om_outlet *outlet,
                  om_error *error); /* NULL where writing checks the rows */
} om_outlet_kind;

struct om_outlet {
    const om_outlet_kind *kind;
    om_destination destination;
    om_archive held;
    OM_VECTOR(om_parcel) parcels;

    om_client *client;
    om_store *store;
    int file; /* -1 if none is open */
    bool has_header;
};

extern const om_outlet_kind om_outlet_to_csv, om_outlet_to_database, om_outlet_to_service;

#endif
