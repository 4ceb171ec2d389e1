/* Carries an HTTP/2 session over a socket, through TLS if it has any, for either side. It never
 * blocks, and never raises SIGPIPE. */
#ifndef OM_RPC_LINK_H
#define OM_RPC_LINK_H

#include <nghttp2/nghttp2.h>
#include <openssl/ssl.h>
#include <stdbool.h>

#include "base/vector.h"

typedef struct {
    int socket;
    SSL *tls; /* may be NULL */
    nghttp2_session *session;
    OM_VECTOR(uint8_t) output;
    int sent;          /* of the output */
    const char *fault; /* why it last failed */
} om_link;

/* Takes all three, and queues this side's settings. */
void om_link_open(om_link *link, int socket, SSL *tls, nghttp2_session *session);

/* Says goodbye if that needs no waiting. The session's callbacks may run for what was queued. */
void om_link_close(om_link *link);

/* Each moves one batch at most, and runs the session's callbacks. False if the link is lost. */
bool om_link_receive(om_link *link);
bool om_link_send(om_link *link);

/* Sends only what the socket refused before. */
bool om_link_flush(om_link *link);

bool om_link_is_blocked(const om_link *link);
bool om_link_wants_to_send(const om_link *link);

/* Whether the peer has acknowledged every byte. Until then, closing can destroy them. */
bool om_link_is_delivered(const om_link *link);

#endif
