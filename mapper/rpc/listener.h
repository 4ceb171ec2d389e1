/* A listening socket, for either port. */
#ifndef OM_RPC_LISTENER_H
#define OM_RPC_LISTENER_H

#include <event2/listener.h>

#include "rpc/gate_check.h"

/* Accepts once it is given a callback. When accepting fails, as it does with no descriptors left,
 * it disables itself so as not to spin: its owner's sweep must enable it again. */
struct evconnlistener *om_listener_new(struct event_base *loop, const char *address,
                                       const om_gate *gate, om_address *bound, om_error *error);

/* A timer that repeats every OM_RPC_SWEEP_MS. */
struct event *om_listener_sweeper(struct event_base *loop, event_callback_fn sweep, void *context);

#endif
