/* A call that is answered in steps, each on a worker or on the loop. */
#ifndef OM_SERVICE_ERRAND_H
#define OM_SERVICE_ERRAND_H

#include "service/state.h"

typedef struct om_errand om_errand;

/* Returns false after filling the errand's error. The call ends unless the step says what
 * follows. */
typedef bool om_errand_step(om_errand *errand);

struct om_errand {
    om_work work;
    om_service *service;
    om_arena *arena;
    const void *request; /* in the arena */
    double deadline_seconds;
    om_error error;

    void *state; /* the steps' own */
    void (*free_state)(void *state);

    /* The rest is not for the steps. */
    om_call *call; /* NULL once the client has gone */
    atomic_bool is_abandoned;
    const ProtobufCMessageDescriptor *type;
    om_payload payload; /* until it is unpacked */
    om_pool first_pool, pool;
    om_workers *workers; /* that it was last given to */
    om_errand_step *step;
    bool is_on_loop, has_failed, is_counted;
    size_t counted_bytes;
    GByteArray *frames;
    GList in_paused;
};

/* Queues the call, or ends it with RESOURCE_EXHAUSTED. The request is unpacked on the worker. */
void om_errand_start(om_service *service, om_call *call, om_payload request,
                     const ProtobufCMessageDescriptor *type, om_pool pool, om_errand_step *step);

/* If this step sends anything, the next waits until the client has taken it. */
void om_errand_then(om_errand *errand, om_pool pool, om_errand_step *step);

/* That step runs even if the client has gone. */
void om_errand_then_on_loop(om_errand *errand, om_errand_step *step);

void om_errand_send(om_errand *errand, const void *message);

/* Zeroed. `clear`, which may be NULL, is called when the errand ends. */
void *om_errand_new_state(om_errand *errand, size_t size, void (*clear)(void *state));

/* Whether a solve should stop. It suits om_plan_settings.cancelled. */
bool om_errand_is_cancelled(void *errand);

#endif
