/* A call's life: how it begins, waits, and ends, whether by its handler's will or not. */
#include <math.h>

#include "rpc/metadata.h"
#include "rpc/serving.h"

om_call *om_call_new(om_connection *connection, int32_t stream)
{
    om_call *call = g_new(om_call, 1); /* malloc has a fast path that calloc lacks */
    double now = om_clock_seconds();
    *call =
        (om_call){.place.data = call,
                  .connection = connection,
                  .stream = stream,
                  .heading.is_admitted = om_gate_admits(connection->server->settings.gate, NULL),
                  .began_at = now,
                  .moved_at = now,
                  .deadline = INFINITY};
    g_queue_push_tail_link(&connection->calls, &call->place);
    return call;
}

void om_call_mark_progress(om_call *call)
{
    call->moved_at = call->connection->active_at = om_clock_seconds();
}

static void record_end(om_call *call, om_rpc_code code, const char *message)
{
    const om_server_settings *settings = &call->connection->server->settings;
    call->is_ended = true;
    call->code = code;
    g_clear_pointer(&call->timer, event_free);
    om_call_mark_progress(call);
    int method = call->method && !call->builtin ? (int)(call->method - settings->methods) : -1;
    if (settings->on_end)
        settings->on_end(method, code, message ? message : "", call->moved_at - call->began_at,
                         settings->context);
}

void om_call_refuse(om_call *call, const char *http_status, om_rpc_code code, const char *message)
{
    record_end(call, code, message);
    if (message && *message)
        call->encoded_message = om_metadata_encode_message(message);
    /* A handler may still be reading its request. */
    if (!call->is_handled)
        om_request_release(call);
    om_reply_close(call, http_status);
}

void om_call_finish(om_call *call, om_rpc_code code, const char *message)
{
    om_call_refuse(call, "200", code, message);
}

void om_call_fail(om_call *call, om_rpc_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = g_utf8_make_valid(text, -1);
    om_call_finish(call, code, message);
}

static void tell_abandoned(const om_call *call)
{
    if (call->watcher.abandoned)
        call->watcher.abandoned(call->watcher.context);
}

/* Ends it with no status, since none could reach the client. */
static void abandon(om_call *call, om_rpc_code code, const char *message)
{
    if (call->is_ended)
        return;
    record_end(call, code, message);
    tell_abandoned(call);
}

static void reset(om_call *call, om_rpc_code code, const char *message)
{
    nghttp2_submit_rst_stream(call->connection->link.session, NGHTTP2_FLAG_NONE, call->stream,
                              NGHTTP2_CANCEL);
    om_connection_wake(call->connection);
    om_call_mark_progress(call);
    abandon(call, code, message);
}

void om_call_free(om_call *call)
{
    abandon(call, OM_RPC_CANCELLED, "the call was cancelled, or its connection closed");
    g_queue_unlink(&call->connection->calls, &call->place);
    om_request_release(call);
    g_clear_pointer(&call->reply, evbuffer_free);
    g_free(call->heading.unknown_path);
    g_free(call->encoded_message);
    g_free(call);
}

bool om_call_keeps_deadline(om_call *call, double now)
{
    static const char message[] = "the call's deadline passed";
    if (now < call->deadline)
        return true;
    if (om_reply_unsent(call) > 0) {
        reset(call, OM_RPC_DEADLINE_EXCEEDED, message);
    } else {
        om_call_finish(call, OM_RPC_DEADLINE_EXCEEDED, message);
        tell_abandoned(call);
    }
    return false;
}

static void set_timer(om_call *call)
{
    double seconds = 0;
    double fraction = modf(fmax(call->deadline - om_clock_seconds(), 0), &seconds);
    evtimer_add(call->timer, (&(struct timeval){(time_t)seconds, (long)(fraction * 1e6)}));
}

static void on_timer(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    /* libevent's clock is coarse, and may ring early. */
    if (om_call_keeps_deadline(context, om_clock_seconds()))
        set_timer(context);
}

void om_call_defer(om_call *call, om_call_watcher watcher)
{
    call->watcher = watcher;
    call->is_deferred = true;
    if (isinf(call->deadline) || call->timer)
        return;
    call->timer = evtimer_new(call->connection->server->loop, on_timer, call);
    set_timer(call);
}

double om_call_deadline(const om_call *call)
{
    return call->deadline;
}

void om_call_sweep(om_call *call, double now)
{
    bool has_stalled = now - call->moved_at > OM_RPC_STALL_SECONDS;
    if (has_stalled && (call->is_ended || om_reply_unsent(call) > 0))
        reset(call, OM_RPC_CANCELLED, "the client stopped reading the reply");
    if (call->is_ended || call->is_handled || !om_call_keeps_deadline(call, now))
        return;
    if (has_stalled)
        om_call_fail(call, OM_RPC_DEADLINE_EXCEEDED, "the request made no progress for %d seconds",
                     OM_RPC_STALL_SECONDS);
}

void om_call_dismiss(om_call *call)
{
    if (call->is_ended || (call->is_handled && !call->builtin))
        return;
    if (call->is_handled && call->builtin->bid_farewell)
        call->builtin->bid_farewell(call);
    om_call_finish(call, OM_RPC_UNAVAILABLE, "the server is shutting down");
}
