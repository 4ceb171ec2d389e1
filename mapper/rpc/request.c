/* Gathers a request's message within the limits, and gives it to its handler. */
#include "rpc/serving.h"

static bool takes_stream(const om_call *call)
{
    return call->builtin && call->builtin->takes_stream;
}

void om_request_release(om_call *call)
{
    call->connection->server->buffered_bytes -= call->buffered_bytes;
    call->buffered_bytes = 0;
    om_frame_clear(&call->request);
}

/* Counts what has arrived against the server's budget. */
static bool can_keep(om_call *call)
{
    om_server *server = call->connection->server;
    size_t size = call->request.body.count;
    if (size <= OM_RPC_SMALL_REQUEST_BYTES)
        return true;
    server->buffered_bytes += size - call->buffered_bytes;
    call->buffered_bytes = size;
    return server->buffered_bytes <= OM_RPC_MOST_BUFFERED_BYTES;
}

static void hand_over(om_call *call)
{
    const om_method *method = call->method;
    call->connection->is_proven |= call->heading.is_admitted;
    call->is_handled = !takes_stream(call);
    method->handle(call, om_frame_payload(&call->request, method->most_bytes),
                   call->builtin ? call->connection->server : method->context);
    om_request_release(call);
    if (call->is_handled && !call->is_ended && !call->is_deferred)
        om_call_finish(call, OM_RPC_INTERNAL, "the method gave no answer");
}

/* False if it ended the call. */
static bool judge(om_call *call, om_frame_state state)
{
    if (state == OM_FRAME_BAD_FLAG)
        om_call_finish(call, OM_RPC_INTERNAL, "the message does not start with gRPC's prefix");
    else if (state == OM_FRAME_TOO_LARGE)
        om_call_fail(call, OM_RPC_RESOURCE_EXHAUSTED,
                     "the request of %zu bytes is larger than the limit of %zu bytes",
                     om_frame_length(&call->request), call->method->most_bytes);
    else if (call->request.prefix[0] == 1 && !call->heading.is_gzip)
        om_call_finish(call, OM_RPC_INTERNAL,
                       "the message is compressed, but grpc-encoding does not say how");
    else if (!can_keep(call))
        om_call_fail(call, OM_RPC_RESOURCE_EXHAUSTED,
                     "the requests now arriving exceed the limit of %d bytes; try again later",
                     OM_RPC_MOST_BUFFERED_BYTES);
    else if (om_reply_unsent(call) > OM_RPC_MOST_UNREAD_BYTES)
        om_call_fail(call, OM_RPC_RESOURCE_EXHAUSTED,
                     "the unread replies exceed the limit of %d bytes", OM_RPC_MOST_UNREAD_BYTES);
    return !call->is_ended;
}

void om_request_feed(om_call *call, const uint8_t *bytes, size_t size)
{
    om_call_mark_progress(call);
    while (size > 0 && !call->is_ended) {
        /* gRPC's table of statuses has UNIMPLEMENTED for the wrong number of messages. */
        if (om_frame_is_whole(&call->request)) {
            om_call_finish(call, OM_RPC_UNIMPLEMENTED, "the method takes one message, not several");
            return;
        }
        om_frame_state state =
            om_frame_feed(&call->request, &bytes, &size, call->method->most_bytes);
        if (judge(call, state) && state == OM_FRAME_WHOLE && takes_stream(call))
            hand_over(call);
    }
}

void om_request_end(om_call *call)
{
    if (om_frame_is_whole(&call->request)) {
        if (om_call_keeps_deadline(call, call->moved_at))
            hand_over(call);
    } else if (call->request.prefix_count > 0) {
        om_call_finish(call, OM_RPC_INTERNAL, "the request ended in the middle of a message");
    } else if (takes_stream(call)) {
        om_call_finish(call, OM_RPC_OK, NULL);
    } else {
        om_call_finish(call, OM_RPC_UNIMPLEMENTED, "the method takes one message, and got none");
    }
}

void *om_request_unpack(om_call *call, const ProtobufCMessageDescriptor *type, om_payload request)
{
    om_arena *arena = call->connection->server->arena;
    om_error error;
    om_arena_reset(arena);
    void *message = om_wire_unpack(arena, type, request, &error);
    if (!message)
        om_call_finish(call, om_rpc_code_of(error.code), error.message);
    return message;
}
