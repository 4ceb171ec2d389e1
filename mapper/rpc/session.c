/* Turns nghttp2's events into the steps of calls. */
#include "rpc/serving.h"

static bool opens_request(const nghttp2_frame *frame)
{
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static bool ends_stream(const nghttp2_frame *frame)
{
    return (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
           (frame->hd.flags & NGHTTP2_FLAG_END_STREAM);
}

/* NULL once it has ended: the rest of its request is thrown away. */
static om_call *open_call(nghttp2_session *session, int32_t stream)
{
    om_call *call = nghttp2_session_get_stream_user_data(session, stream);
    return call && !call->is_ended ? call : NULL;
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *connection)
{
    if (opens_request(frame))
        nghttp2_session_set_stream_user_data(session, frame->hd.stream_id,
                                             om_call_new(connection, frame->hd.stream_id));
    return 0;
}

/* nghttp2 ends both texts with a NUL, and lets none through inside them. */
static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_size, const uint8_t *value, size_t value_size, uint8_t flags,
                     void *connection)
{
    (void)name_size, (void)value_size, (void)flags, (void)connection;
    om_call *call = open_call(session, frame->hd.stream_id);
    if (call && opens_request(frame) && call->heading.bytes <= OM_RPC_MOST_HEADER_BYTES)
        om_heading_read(call, (const char *)name, (const char *)value);
    return 0;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t stream, const uint8_t *bytes,
                   size_t size, void *connection)
{
    (void)flags, (void)connection;
    om_call *call = open_call(session, stream);
    if (call && call->is_accepted)
        om_request_feed(call, bytes, size);
    return 0;
}

static int on_frame_received(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    om_connection *connection = context;
    connection->is_greeted = true;
    om_call *call = open_call(session, frame->hd.stream_id);
    if (call && opens_request(frame))
        om_heading_judge(call);
    if (call && call->is_accepted && ends_stream(frame))
        om_request_end(call);
    return 0;
}

/* After an early answer, tells the client to stop sending, which also frees the stream. */
static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *connection)
{
    (void)connection;
    int32_t stream = frame->hd.stream_id;
    if (ends_stream(frame) && nghttp2_session_get_stream_remote_close(session, stream) == 0)
        nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, stream, NGHTTP2_NO_ERROR);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t stream, uint32_t code,
                            void *connection)
{
    (void)code, (void)connection;
    om_call *call = nghttp2_session_get_stream_user_data(session, stream);
    if (call)
        om_call_free(call);
    return 0;
}

nghttp2_session_callbacks *om_session_callbacks_new(void)
{
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_received);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
    return callbacks;
}
