/* Hands a call's headers, messages and status to nghttp2. */
#include "rpc/metadata.h"
#include "rpc/serving.h"

typedef struct {
    nghttp2_nv at[6];
    size_t count;
    char code[3];
} header_list;

static void add(header_list *list, const char *name, const char *value)
{
    list->at[list->count++] = om_metadata_header(name, value);
}

static void add_opening(header_list *list, const char *http_status)
{
    add(list, ":status", http_status);
    add(list, "content-type", OM_METADATA_CONTENT_TYPE);
    add(list, "grpc-accept-encoding", "identity,gzip");
}

static void add_status(header_list *list, const om_call *call)
{
    list->code[0] = (char)('0' + call->code / 10);
    list->code[1] = (char)('0' + call->code % 10);
    list->code[2] = '\0';
    add(list, "grpc-status", list->code + (call->code < 10));
    if (call->encoded_message)
        add(list, "grpc-message", call->encoded_message);
}

size_t om_reply_unsent(const om_call *call)
{
    return call->reply ? evbuffer_get_length(call->reply) : 0;
}

static ssize_t read_reply(nghttp2_session *session, int32_t stream, uint8_t *to, size_t room,
                          uint32_t *flags, nghttp2_data_source *source, void *context)
{
    (void)source, (void)context;
    om_call *call = nghttp2_session_get_stream_user_data(session, stream);
    if (!call)
        return NGHTTP2_ERR_DEFERRED;
    int size = evbuffer_remove(call->reply, to, room);
    om_call_mark_progress(call);
    if (om_reply_unsent(call) > 0)
        return size;
    if (!call->is_ended) {
        call->connection->owes_drained = true;
        return size > 0 ? size : NGHTTP2_ERR_DEFERRED;
    }
    header_list trailers = {0};
    add_status(&trailers, call);
    *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
    nghttp2_submit_trailer(session, stream, trailers.at, trailers.count);
    return size;
}

static void resume(om_call *call)
{
    nghttp2_session_resume_data(call->connection->link.session, call->stream);
    om_connection_wake(call->connection);
}

/* The buffer to add to. */
static struct evbuffer *open_reply(om_call *call)
{
    if (!call->reply) {
        header_list headers = {0};
        add_opening(&headers, "200");
        call->reply = evbuffer_new();
        nghttp2_submit_response(call->connection->link.session, call->stream, headers.at,
                                headers.count,
                                &(nghttp2_data_provider){.read_callback = read_reply});
    }
    /* The time that the service took is not the client's stall. */
    if (call->is_deferred && om_reply_unsent(call) == 0)
        om_call_mark_progress(call);
    call->owes_drained = true;
    resume(call);
    return call->reply;
}

void om_call_send(om_call *call, const ProtobufCMessage *message)
{
    struct evbuffer *reply = open_reply(call);
    size_t size = om_frame_size(message);
    struct evbuffer_iovec space;
    if (evbuffer_reserve_space(reply, (ev_ssize_t)size, &space, 1) != 1)
        g_error("out of memory for a reply");
    om_frame_write(space.iov_base, message);
    space.iov_len = size;
    evbuffer_commit_space(reply, &space, 1);
}

static void release_frames(const void *bytes, size_t size, void *frames)
{
    (void)bytes, (void)size;
    g_byte_array_unref(frames);
}

void om_call_send_frames(om_call *call, GByteArray *frames)
{
    struct evbuffer *reply = open_reply(call);
    if (frames->len == 0)
        g_byte_array_unref(frames);
    else if (evbuffer_add_reference(reply, frames->data, frames->len, release_frames, frames) != 0)
        g_error("out of memory for a reply");
}

void om_reply_close(om_call *call, const char *http_status)
{
    if (!call->reply) {
        header_list headers = {0};
        add_opening(&headers, http_status);
        add_status(&headers, call);
        nghttp2_submit_response(call->connection->link.session, call->stream, headers.at,
                                headers.count, NULL);
    }
    resume(call);
}
