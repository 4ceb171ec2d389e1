/* One client's connection. In each turn it reads a batch, runs the handlers and writes a batch. */
#include "rpc/credentials.h"
#include "rpc/serving.h"

void om_connection_wake(om_connection *connection)
{
    if (connection->is_in_turn || connection->waiting_at > 0)
        return;
    /* Going through the poll, not event_active, keeps a long reply from starving the loop. */
    connection->waiting_at = om_clock_seconds();
    event_add(connection->writable, NULL);
}

/* A client that does not read its replies is not read either. */
static bool is_congested(const om_connection *connection)
{
    return om_link_is_blocked(&connection->link) ||
           nghttp2_session_get_outbound_queue_size(connection->link.session) >
               OM_RPC_MOST_QUEUED_FRAMES;
}

static void tell_drained(om_connection *connection)
{
    if (!connection->owes_drained)
        return;
    connection->owes_drained = false;
    for (GList *each = connection->calls.head; each; each = each->next) {
        om_call *call = each->data;
        if (!call->owes_drained || call->is_ended || om_reply_unsent(call) > 0)
            continue;
        call->owes_drained = false;
        if (call->watcher.drained)
            call->watcher.drained(call->watcher.context);
    }
}

static bool exchange(om_connection *connection)
{
    om_link *link = &connection->link;
    if (!om_link_flush(link) || (!is_congested(connection) && !om_link_receive(link)) ||
        !om_link_send(link))
        return false;
    tell_drained(connection);
    return nghttp2_session_want_read(link->session) || om_link_wants_to_send(link);
}

/* Whether it has nothing left to do, and closing would lose nothing. */
static bool is_spent(const om_connection *connection, double now)
{
    if (!connection->is_greeted)
        return true;
    return connection->calls.length == 0 && !om_link_wants_to_send(&connection->link) &&
           (now - connection->active_at > OM_RPC_LINGER_SECONDS ||
            (!connection->must_linger && om_link_is_delivered(&connection->link)));
}

static void await_next_turn(om_connection *connection)
{
    if (om_link_wants_to_send(&connection->link))
        om_connection_wake(connection);
    if (connection->is_paused == is_congested(connection))
        return;
    connection->is_paused = !connection->is_paused;
    if (connection->is_paused)
        event_del(connection->readable);
    else
        event_add(connection->readable, NULL);
}

static void take_turn(evutil_socket_t socket, short what, void *context)
{
    (void)socket;
    om_connection *connection = context;
    if (what & EV_WRITE)
        connection->waiting_at = 0;
    connection->is_in_turn = true;
    bool is_alive = exchange(connection);
    connection->is_in_turn = false;
    if (!is_alive || (connection->server->is_draining && is_spent(connection, om_clock_seconds())))
        om_connection_close(connection);
    else
        await_next_turn(connection);
}

void om_connection_open(om_server *server, int socket)
{
    om_connection *connection = g_new0(om_connection, 1);
    connection->place.data = connection;
    connection->server = server;
    connection->opened_at = connection->active_at = om_clock_seconds();
    g_queue_push_tail_link(&server->connections, &connection->place);

    nghttp2_session *session = NULL;
    nghttp2_session_server_new2(&session, server->callbacks, connection, server->options);
    SSL_CTX *tls = server->settings.gate->rpc_tls;
    om_link_open(&connection->link, socket, tls ? om_credentials_session(tls) : NULL, session);
    connection->readable =
        event_new(server->loop, socket, EV_READ | EV_PERSIST, take_turn, connection);
    connection->writable = event_new(server->loop, socket, EV_WRITE, take_turn, connection);
    event_add(connection->readable, NULL);
    await_next_turn(connection);
}

void om_connection_close(om_connection *connection)
{
    om_server *server = connection->server;
    connection->is_in_turn = true;
    /* One at a time, since a watcher may finish the others. */
    for (om_call *call; (call = g_queue_peek_head(&connection->calls));) {
        nghttp2_session_set_stream_user_data(connection->link.session, call->stream, NULL);
        om_call_free(call);
    }
    event_free(connection->readable);
    event_free(connection->writable);
    om_link_close(&connection->link);
    g_queue_unlink(&server->connections, &connection->place);
    g_free(connection);
    if (server->is_draining && server->connections.length == 0)
        event_active(server->sweeper, EV_TIMEOUT, 0);
}

static bool has_expired(const om_connection *connection, double now)
{
    const om_server *server = connection->server;
    if (connection->waiting_at > 0 && now - connection->waiting_at > OM_RPC_STALL_SECONDS)
        return true;
    if (server->is_draining)
        return is_spent(connection, now);
    if (!connection->is_greeted)
        return now - connection->opened_at > OM_RPC_HANDSHAKE_SECONDS;
    return now - connection->active_at > server->settings.idle_seconds && is_spent(connection, now);
}

void om_connection_sweep(om_connection *connection, double now)
{
    for (GList *each = connection->calls.head; each; each = each->next) {
        om_call_sweep(each->data, now);
        if (connection->server->is_draining)
            om_call_dismiss(each->data);
    }
    if (has_expired(connection, now))
        om_connection_close(connection);
}

void om_connection_drain(om_connection *connection)
{
    if (connection->calls.length == 0)
        return;
    /* A client that writes to a closed socket may drop the replies that it has not yet read. */
    connection->must_linger = om_connection_is_working(connection);
    /* The GOAWAY that names the last stream follows when the connection closes. */
    nghttp2_submit_shutdown_notice(connection->link.session);
    om_connection_wake(connection);
}

bool om_connection_is_working(const om_connection *connection)
{
    for (const GList *each = connection->calls.head; each; each = each->next) {
        const om_call *call = each->data;
        if (call->is_handled && !call->builtin)
            return true;
    }
    return false;
}
