/* The placement service: its ports, its database, and the threads behind them. */
#ifndef OM_SERVICE_SERVICE_H
#define OM_SERVICE_SERVICE_H

#include <oppmap/access.h>
#include <stdio.h>

#include "place/online/placer.h"

typedef struct {
    const char *address;
    const char *http_address; /* NULL for no HTTP port */
    const char *database;     /* NULL for the one in the user's state folder */
    const char *folder;       /* of a cluster to load; or NULL */
    om_access access;
    double half_life_days; /* INFINITY for no ageing */
    om_placer_settings placer;
    int most_queued; /* calls, for each kind of slow work */
    int most_connections;
    double idle_seconds;
    FILE *log;
} om_service_settings;

om_service_settings om_service_default_settings(void);

/* Serves until SIGTERM or SIGINT, and then finishes the calls that it has taken. It takes over
 * those signals, and SIGPIPE and SIGXFSZ. False if it could not start. */
bool om_service_run(const om_service_settings *settings, om_error *error);

#endif
