/* The parts of a server, as its own files see them.
 *
 * Only a connection's events, the sweep and om_server_free drive nghttp2 or free anything. Every
 * other function just queues frames and wakes the connection, and so is safe in any callback. */
#ifndef OM_RPC_SERVING_H
#define OM_RPC_SERVING_H

#include <event2/buffer.h>

#include "base/clock.h"
#include "rpc/frame.h"
#include "rpc/limits.h"
#include "rpc/link.h"
#include "rpc/listener.h"
#include "rpc/schema.h"
#include "rpc/server.h"

/* A method that the server answers itself. Its handler's context is the server. */
typedef struct {
    om_method method;
    bool is_public;    /* needs no token, and is answered during a drain */
    bool takes_stream; /* its handler gets each message as it arrives, and need not finish */
    void (*bid_farewell)(om_call *call); /* before a drain ends its call; may be NULL */
} om_builtin;

extern const om_builtin om_health_check, om_health_watch, om_reflection_v1, om_reflection_v1alpha;

struct om_server {
    struct event_base *loop;
    om_server_settings settings;
    om_address address;
    struct evconnlistener *listener; /* NULL once it drains */
    struct event *sweeper;
    nghttp2_session_callbacks *callbacks;
    nghttp2_option *options;
    GQueue connections;    /* the oldest first */
    size_t buffered_bytes; /* of large requests that are still arriving */
    om_schema_index *schema;
    om_arena *arena; /* for the built-in methods */
    bool is_draining;
    void (*done)(void *context);
    void *done_context;
};

typedef struct {
    GList place;
    om_server *server;
    om_link link;
    struct event *readable, *writable;
    GQueue calls;
    double opened_at;
    double active_at;  /* when a call last began, moved or ended */
    double waiting_at; /* when it began to wait for room to write; 0 if it does not */
    bool is_greeted;   /* the client's settings have arrived */
    bool is_proven;    /* a call that the gate admitted has reached its handler */
    bool must_linger;  /* a drain found it working, so the client gets time to hang up first */
    bool is_in_turn, is_paused, owes_drained;
} om_connection;

/* What a request's headers said. */
typedef struct {
    size_t bytes;
    char *unknown_path;
    bool is_post, is_grpc, is_admitted, is_gzip, has_bad_encoding, has_bad_timeout;
} om_heading;

/* Lives as long as its stream, which may be longer than the service knows of it. */
struct om_call {
    GList place;
    om_connection *connection;
    int32_t stream;
    om_heading heading;
    const om_method *method;   /* NULL if there is none */
    const om_builtin *builtin; /* NULL for the service's own */
    double began_at, moved_at, deadline;

    om_frame request;
    size_t buffered_bytes; /* its share of the server's */

    struct evbuffer *reply; /* NULL until something is sent */
    om_rpc_code code;
    char *encoded_message;

    om_call_watcher watcher;
    struct event *timer;
    bool is_accepted; /* its headers are in order */
    bool is_handled;  /* its handler has had its one message */
    bool is_deferred, is_ended, owes_drained;
};

/* connection.c */
void om_connection_open(om_server *server, int socket);
void om_connection_close(om_connection *connection);
void om_connection_wake(om_connection *connection);
void om_connection_sweep(om_connection *connection, double now);
void om_connection_drain(om_connection *connection);
/* Whether the service has a call of it, or a reply to one is on its way. */
bool om_connection_is_working(const om_connection *connection);

/* session.c: nghttp2's callbacks, whose user data is the connection. */
nghttp2_session_callbacks *om_session_callbacks_new(void);

/* heading.c */
void om_heading_read(om_call *call, const char *name, const char *value);
/* Ends the call unless its headers are in order. */
void om_heading_judge(om_call *call);

/* request.c */
void om_request_feed(om_call *call, const uint8_t *bytes, size_t size);
void om_request_end(om_call *call);
void om_request_release(om_call *call);
/* For a built-in method. Ends the call if it returns NULL. */
void *om_request_unpack(om_call *call, const ProtobufCMessageDescriptor *type, om_payload request);

/* reply.c */
size_t om_reply_unsent(const om_call *call);
/* Sends the status after the rest of the reply. The HTTP status counts only if there is none. */
void om_reply_close(om_call *call, const char *http_status);

/* call.c */
om_call *om_call_new(om_connection *connection, int32_t stream);
/* Abandons it, if it has not ended. */
void om_call_free(om_call *call);
void om_call_refuse(om_call *call, const char *http_status, om_rpc_code code, const char *message);
void om_call_fail(om_call *call, om_rpc_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void om_call_mark_progress(om_call *call);
/* False, having ended the call, if its deadline has passed. */
bool om_call_keeps_deadline(om_call *call, double now);
void om_call_sweep(om_call *call, double now);
/* Ends it unless the service has it. */
void om_call_dismiss(om_call *call);

#endif
