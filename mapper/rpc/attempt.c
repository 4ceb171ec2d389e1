/* Sends a client's request, and reads the reply's messages and status. */
#include "rpc/attempt.h"

#include "rpc/limits.h"
#include "rpc/metadata.h"
#include "rpc/status.h"

static int read_number(const char *text, int most, int otherwise)
{
    guint64 number = 0;
    return g_ascii_string_to_unsigned(text, 10, 0, most, &number, NULL) ? (int)number : otherwise;
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame,
                     const uint8_t *name_bytes, size_t name_size, const uint8_t *value_bytes,
                     size_t value_size, uint8_t flags, void *context)
{
    (void)name_size, (void)value_size, (void)flags, (void)context;
    const char *name = (const char *)name_bytes, *value = (const char *)value_bytes;
    om_attempt *attempt = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (!attempt)
        return 0;
    if (strcmp(name, ":status") == 0) {
        attempt->http_status = read_number(value, G_MAXINT, 0);
    } else if (strcmp(name, "content-type") == 0) {
        attempt->is_grpc = om_metadata_is_grpc(value);
    } else if (strcmp(name, "grpc-status") == 0) {
        attempt->status = read_number(value, OM_RPC_CODE_COUNT - 1, OM_RPC_UNKNOWN);
    } else if (strcmp(name, "grpc-message") == 0) {
        g_free(attempt->message);
        attempt->message = om_metadata_decode_message(value);
    }
    return 0;
}

static bool deliver(om_attempt *attempt, om_frame_state state)
{
    const om_exchange *exchange = attempt->exchange;
    if (state == OM_FRAME_PARTIAL)
        return true;
    if (state == OM_FRAME_BAD_FLAG)
        return om_fail(attempt->error, OM_ERROR_SYSTEM, "%s: the reply is malformed",
                       attempt->peer);
    if (state == OM_FRAME_TOO_LARGE)
        return om_fail(attempt->error, OM_ERROR_LIMIT,
                       "%s: a reply of %zu bytes is larger than the limit of %d bytes",
                       attempt->peer, om_frame_length(&attempt->reply), OM_RPC_MOST_REPLY_BYTES);
    bool is_taken = exchange->receive(om_frame_payload(&attempt->reply, OM_RPC_MOST_REPLY_BYTES),
                                      exchange->context, attempt->error);
    om_frame_clear(&attempt->reply);
    return is_taken;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t stream, const uint8_t *bytes,
                   size_t size, void *context)
{
    (void)flags, (void)context;
    om_attempt *attempt = nghttp2_session_get_stream_user_data(session, stream);
    while (attempt && attempt->is_grpc && !attempt->has_failed && size > 0)
        attempt->has_failed = !deliver(
            attempt, om_frame_feed(&attempt->reply, &bytes, &size, OM_RPC_MOST_REPLY_BYTES));
    return 0;
}

static int on_frame_received(nghttp2_session *session, const nghttp2_frame *frame, void *is_greeted)
{
    *(bool *)is_greeted = true;
    /* A server that answers early need not be sent the rest of the request. */
    int32_t stream = frame->hd.stream_id;
    if (nghttp2_session_get_stream_remote_close(session, stream) == 1 &&
        nghttp2_session_get_stream_local_close(session, stream) == 0 &&
        frame->hd.type == NGHTTP2_HEADERS)
        nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, stream, NGHTTP2_NO_ERROR);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t stream, uint32_t code, void *context)
{
    (void)context;
    om_attempt *attempt = nghttp2_session_get_stream_user_data(session, stream);
    if (attempt) {
        attempt->is_closed = true;
        attempt->reset_code = code;
    }
    return 0;
}

nghttp2_session *om_attempt_session_new(bool *is_greeted)
{
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_received);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
    nghttp2_session *session = NULL;
    nghttp2_session_client_new(&session, callbacks, is_greeted);
    nghttp2_session_callbacks_del(callbacks);
    return session;
}

static ssize_t read_request(nghttp2_session *session, int32_t stream, uint8_t *to, size_t room,
                            uint32_t *flags, nghttp2_data_source *source, void *context)
{
    (void)source, (void)context;
    om_attempt *attempt = nghttp2_session_get_stream_user_data(session, stream);
    if (!attempt)
        return NGHTTP2_ERR_DEFERRED;
    size_t size = MIN(room, attempt->request->len - attempt->sent);
    memcpy(to, attempt->request->data + attempt->sent, size);
    attempt->sent += size;
    if (attempt->sent == attempt->request->len)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    return (ssize_t)size;
}

int32_t om_attempt_submit(om_attempt *attempt, nghttp2_session *session, const nghttp2_nv *headers,
                          size_t header_count)
{
    attempt->status = -1;
    return nghttp2_submit_request(session, NULL, headers, header_count,
                                  &(nghttp2_data_provider){.read_callback = read_request}, attempt);
}

bool om_attempt_verdict(const om_attempt *attempt)
{
    om_error *error = attempt->error;
    if (attempt->has_failed)
        return false;
    if (attempt->status > OM_RPC_OK)
        return om_fail(error, om_rpc_error_code(attempt->status), "%s",
                       attempt->message ? attempt->message : om_rpc_code_name(attempt->status));
    if (attempt->http_status != 0 && !attempt->is_grpc)
        return om_fail(error, OM_ERROR_SYSTEM, "%s: the reply is not gRPC, but HTTP status %d",
                       attempt->peer, attempt->http_status);
    if (attempt->status < 0)
        return om_fail(error, OM_ERROR_SYSTEM, "%s: the call ended with no status (%s)",
                       attempt->peer, nghttp2_http2_strerror(attempt->reset_code));
    return attempt->reply.prefix_count == 0 ||
           om_fail(error, OM_ERROR_SYSTEM, "%s: the reply ended in the middle of a message",
                   attempt->peer);
}

void om_attempt_clear(om_attempt *attempt)
{
    om_frame_clear(&attempt->reply);
    g_clear_pointer(&attempt->message, g_free);
}
