/* A gRPC server on an event loop, with health and reflection. Use it on the loop's thread only. */
#ifndef OM_RPC_SERVER_H
#define OM_RPC_SERVER_H

#include <event2/event.h>

#include "rpc/gate.h"
#include "rpc/status.h"
#include "rpc/wire.h"

typedef struct om_server om_server;
typedef struct om_call om_call;

typedef struct {
    const char *path;  /* such as "/oppmap.v1.Mapper/Assign" */
    size_t most_bytes; /* of its request */
    /* Finishes the call or defers it. The request's bytes last until it returns. */
    void (*handle)(om_call *call, om_payload request, void *context);
    void *context;
} om_method;

typedef struct {
    const char *address; /* HOST:PORT; port 0 takes any free one */
    const om_gate *gate; /* must outlive the server */
    int most_connections;
    double idle_seconds;      /* after which a connection with no calls is closed */
    const om_method *methods; /* must outlive the server */
    int method_count;
    /* Told of each call as it ends. `method` is -1 unless it is one of those above. */
    void (*on_end)(int method, om_rpc_code code, const char *message, double seconds,
                   void *context);
    void *context;
} om_server_settings;

/* Listens. Refuses an address that is not loopback unless the gate has TLS, and a token or client
 * certificates. */
om_server *om_server_new(struct event_base *loop, const om_server_settings *settings,
                         om_error *error);

/* Abandons the calls that are left. Takes NULL. */
void om_server_free(om_server *server);

/* As HOST:PORT, with the port that it got. */
const char *om_server_address(const om_server *server);
int om_server_connection_count(const om_server *server);

/* Takes no more connections or calls, and calls `done` once the last reply is written. */
void om_server_drain(om_server *server, void (*done)(void *context), void *context);

/* Serves a connected socket, which it takes, as if it had been accepted. */
void om_server_adopt(om_server *server, evutil_socket_t socket);

/* Each adds to the reply: one message, or what om_wire_pack made. The second takes `frames`. */
void om_call_send(om_call *call, const ProtobufCMessage *message);
void om_call_send_frames(om_call *call, GByteArray *frames);

/* Ends the call, which must not be used again. `message` may be NULL. */
void om_call_finish(om_call *call, om_rpc_code code, const char *message);

/* Neither is called from inside a function of this header other than om_server_free. */
typedef struct {
    /* The client left, reset the stream, stopped reading, or its deadline passed. The server has
     * ended the call, which must not be used again. */
    void (*abandoned)(void *context);
    /* Everything sent so far has been handed to the connection. May be NULL. */
    void (*drained)(void *context);
    void *context;
} om_call_watcher;

/* Keeps the call open after its handler returns. */
void om_call_defer(om_call *call, om_call_watcher watcher);

/* On om_clock_seconds' scale; INFINITY if the client set none. */
double om_call_deadline(const om_call *call);

#endif
