/* One try at a call, as a client's HTTP/2 session sees it. */
#ifndef OM_RPC_ATTEMPT_H
#define OM_RPC_ATTEMPT_H

#include <nghttp2/nghttp2.h>

#include "rpc/channel.h"
#include "rpc/frame.h"

typedef struct {
    const om_exchange *exchange;
    om_error *error;
    const char *peer; /* for messages */
    const GByteArray *request;
    size_t sent;
    om_frame reply;
    int http_status, status; /* 0 and -1 until they arrive */
    char *message;
    uint32_t reset_code;
    bool is_grpc;
    bool is_closed;
    bool has_failed; /* on this side, and `error` is filled */
} om_attempt;

/* Sets `*is_greeted` when the server's settings arrive. */
nghttp2_session *om_attempt_session_new(bool *is_greeted);

/* Queues the request, and returns its stream. The attempt must last until that closes or is
 * detached. */
int32_t om_attempt_submit(om_attempt *attempt, nghttp2_session *session, const nghttp2_nv *headers,
                          size_t header_count);

/* For one that has closed or failed: whether the call ended with OK. */
bool om_attempt_verdict(const om_attempt *attempt);

void om_attempt_clear(om_attempt *attempt);

#endif
