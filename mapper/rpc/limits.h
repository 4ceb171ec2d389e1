/* What bounds the memory and the time that a peer can take. */
#ifndef OM_RPC_LIMITS_H
#define OM_RPC_LIMITS_H

/* gRPC's port. */
enum {
    OM_RPC_MOST_STREAMS = 256,              /* on one connection */
    OM_RPC_MOST_HEADER_BYTES = 16 << 10,    /* of one request, on either port */
    OM_RPC_MOST_STATUS_BYTES = 3 << 10,     /* once encoded; stock clients take 8 KiB of trailers */
    OM_RPC_MOST_BUFFERED_BYTES = 256 << 20, /* of all the requests that are still arriving */
    OM_RPC_SMALL_REQUEST_BYTES = 4 << 10,   /* up to this size, a request is exempt from that */
    OM_RPC_MOST_BUILTIN_BYTES = 4 << 10,    /* of a request to health or reflection */
    OM_RPC_MOST_UNREAD_BYTES = 256 << 10,   /* of replies, when a stream asks for another */
    OM_RPC_MOST_QUEUED_FRAMES = 1024,       /* past which a connection is not read */
    OM_RPC_STREAM_WINDOW_BYTES = 4 << 20,
    OM_RPC_CONNECTION_WINDOW_BYTES = 16 << 20,
    OM_RPC_BATCH_BYTES = 64 << 10, /* read or written before other connections get a turn */

    OM_RPC_HANDSHAKE_SECONDS = 10, /* to connect, shake hands and exchange settings */
    OM_RPC_STALL_SECONDS = 30,     /* for a request or a reply that makes no progress */
    OM_RPC_LINGER_SECONDS = 2,     /* for the last reply to be taken, before closing */
    OM_RPC_KEEPALIVE_SECONDS = 60, /* of silence, before TCP checks that the peer is there */
    OM_RPC_SWEEP_MS = 100,         /* between checks of these times */
};

/* Messages. */
enum {
    OM_RPC_MOST_REPLY_BYTES = 4 << 20, /* that a channel takes, like stock clients */
    /* Unpacking may take this many times a message's limit. Short jobs, the densest of ordinary
     * rows, take 17 times their size; empty ones take over 100. */
    OM_RPC_UNPACK_FACTOR = 20,
    OM_RPC_MOST_TOKEN_BYTES = 4 << 10,
};

/* The HTTP port. */
enum {
    OM_WEB_MOST_CONNECTIONS = 64,
    OM_WEB_MOST_BODY_BYTES = 4 << 10,
    OM_WEB_MOST_UNREAD_BYTES = 64 << 10, /* that a client has sent ahead */
    OM_WEB_IDLE_SECONDS = 30,
};

#endif
