/* The connections of the HTTP port, which evhttp 2.1 neither counts nor limits. */
#ifndef OM_RPC_VISITORS_H
#define OM_RPC_VISITORS_H

#include <event2/bufferevent.h>
#include <glib.h>
#include <openssl/ssl.h>

typedef struct {
    SSL_CTX *tls;   /* NULL for plaintext */
    GQueue streams; /* bufferevents, the oldest first */
} om_visitors;

/* For evhttp_set_bevcb, with an om_visitors. At the limit, it drops the oldest connection. */
struct bufferevent *om_visitors_admit(struct event_base *loop, void *context);

/* Closes the sockets that evhttp has finished with. */
void om_visitors_sweep(om_visitors *visitors);

#endif
