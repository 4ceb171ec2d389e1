/* An HTTP port behind the same gate as gRPC's, with limits on sizes, connections and idle time. */
#ifndef OM_RPC_WEB_H
#define OM_RPC_WEB_H

#include <event2/http.h>

#include "rpc/gate.h"

typedef struct om_web om_web;

typedef struct {
    const char *path;
    bool is_public; /* needs no token */
    /* For GET and HEAD. Replies with om_web_reply, now or later; the client may be gone by then. */
    void (*handle)(struct evhttp_request *request, void *context);
} om_route;

/* The gate, and the routes, which end with one that has no path, must outlive it. It refuses the
 * addresses that om_server_new does. */
om_web *om_web_new(struct event_base *loop, const char *address, const om_gate *gate,
                   const om_route *routes, void *context, om_error *error);

/* Every request must have had its reply. Takes NULL. */
void om_web_free(om_web *web);

const char *om_web_address(const om_web *web);

void om_web_reply(struct evhttp_request *request, int status, const char *content_type,
                  const char *body, size_t size);

#endif
