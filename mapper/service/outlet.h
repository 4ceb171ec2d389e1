/* Where observations go: CSV, a database or a service. An outlet's sink holds them until they are
 * committed, so that a producer which fails has written nothing. */
#ifndef OM_SERVICE_OUTLET_H
#define OM_SERVICE_OUTLET_H

#include <oppmap/client.h>
#include <stdio.h>

#include "profile/observation.h"

typedef struct om_outlet om_outlet;

/* The first of these that is set is used. They must outlive the outlet. */
typedef struct {
    const char *server;
    const om_access *access; /* for the server */
    const char *database;
    const char *file; /* to append CSV to */
    FILE *stream;
} om_destination;

om_outlet *om_outlet_open(om_destination destination, om_error *error);

/* Takes NULL. What has not been committed is dropped. */
void om_outlet_close(om_outlet *outlet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_outlet, om_outlet_close)

om_observation_sink om_outlet_sink(om_outlet *outlet);

/* The rows that follow come from this source. A source's rows are stored together, and count once
 * in a database or service however often they come. The name must outlive the outlet. */
void om_outlet_begin(om_outlet *outlet, const char *source);

/* Writes what is held, and adds to `stored`. If it fails part of the way, the message says so. */
bool om_outlet_commit(om_outlet *outlet, om_stored *stored, om_error *error);

/* Hands what the destination already has to `sink`, with no lines or columns. */
bool om_outlet_recall(om_outlet *outlet, om_observation_sink sink, om_error *error);

/* Adds the machine types that a database or service lacks. */
bool om_outlet_add_machines(om_outlet *outlet, const om_machine_row *rows, int count,
                            om_stored *stored, om_error *error);

/* NULL unless it leads to a service. */
om_client *om_outlet_client(const om_outlet *outlet);

#endif
