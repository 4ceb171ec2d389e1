/* The inside of a running service. Only the loop's thread may touch it, but for the store, the
 * settings and `is_hurried`. */
#ifndef OM_SERVICE_STATE_H
#define OM_SERVICE_STATE_H

#include <stdatomic.h>

#include "rpc/server.h"
#include "rpc/web.h"
#include "service/log.h"
#include "service/service.h"
#include "service/workers.h"
#include "store/store.h"

/* Each has its own threads, so that a long plan holds up neither a write nor a listing. */
typedef enum {
    OM_WRITERS,
    OM_SOLVERS,
    OM_IDLE_SOLVERS, /* take over while there are many other calls to answer */
    OM_READERS,
    OM_PRICERS,
    OM_MODELLERS,
    OM_POOL_COUNT
} om_pool;

typedef struct om_calls om_calls;
typedef struct om_metrics om_metrics;
typedef struct om_pricing om_pricing;

typedef struct {
    om_service_settings settings;
    om_log log;
    guint64 epoch;
    double started_seconds;
    struct event_base *loop; /* not its own */
    struct event *tick;

    om_store *store;
    int observations;
    om_placer *placer;
    int silent_nodes; /* as last logged */
    om_pricing *pricing;
    om_keys report_ids[2]; /* the latest, and those before */

    om_workers *pools[OM_POOL_COUNT];
    int queued[OM_POOL_COUNT]; /* calls that wait for each, or are with it */
    size_t queued_bytes;
    GQueue paused; /* calls that wait for their clients to read */
    double calls_at_tick;
    bool is_busy, is_draining;
    atomic_bool is_hurried; /* solves must end with what they have */

    om_gate *gate;
    om_calls *calls;
    om_server *server;
    om_web *web;
    om_arena *arena; /* for calls that are answered at once */
    om_metrics *metrics;
} om_service;

/* Opens the database, loads the folder and listens. */
om_service *om_service_new(struct event_base *loop, const om_service_settings *settings,
                           om_error *error);

/* Takes NULL. */
void om_service_free(om_service *service);

/* Loads settings.folder. */
bool om_service_load(om_service *service, om_error *error);

#endif
