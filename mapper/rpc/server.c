/* Admits connections, sweeps them, and drains. */
#include <unistd.h>

#include "rpc/serving.h"

/* The oldest connection that has never made a call, or else the longest idle. NULL if the service
 * is working for all of them. */
static om_connection *least_needed(const om_server *server)
{
    om_connection *idlest = NULL;
    for (const GList *each = server->connections.head; each; each = each->next) {
        om_connection *connection = each->data;
        if (!connection->is_proven)
            return connection;
        if ((!idlest || connection->active_at < idlest->active_at) &&
            !om_connection_is_working(connection))
            idlest = connection;
    }
    return idlest;
}

static bool make_room(om_server *server)
{
    if (om_server_connection_count(server) < server->settings.most_connections)
        return true;
    om_connection *dropped = least_needed(server);
    if (dropped)
        om_connection_close(dropped);
    return dropped != NULL;
}

void om_server_adopt(om_server *server, evutil_socket_t socket)
{
    if (!server->is_draining && make_room(server))
        om_connection_open(server, socket);
    else
        close(socket);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t socket,
                      struct sockaddr *peer, int peer_size, void *server)
{
    (void)listener, (void)peer, (void)peer_size;
    om_server_adopt(server, socket);
}

static void sweep(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    om_server *server = context;
    double now = om_clock_seconds();
    if (server->listener)
        evconnlistener_enable(server->listener);
    for (GList *each = server->connections.head, *next; each; each = next) {
        next = each->next;
        om_connection_sweep(each->data, now);
    }
    if (!server->is_draining || server->connections.length > 0)
        return;
    event_del(server->sweeper);
    /* Last, since it may free the server. */
    if (server->done)
        server->done(server->done_context);
}

om_server *om_server_new(struct event_base *loop, const om_server_settings *settings,
                         om_error *error)
{
    if (settings->most_connections < 1 || !(settings->idle_seconds > 0)) {
        om_fail(error, OM_ERROR_SETTINGS,
                "the limits on connections and idle time must be above 0");
        return NULL;
    }
    om_address bound;
    struct evconnlistener *listener =
        om_listener_new(loop, settings->address, settings->gate, &bound, error);
    if (!listener)
        return NULL;
    om_server *server = g_new(om_server, 1);
    *server = (om_server){.loop = loop,
                          .settings = *settings,
                          .address = bound,
                          .listener = listener,
                          .sweeper = om_listener_sweeper(loop, sweep, server),
                          .callbacks = om_session_callbacks_new(),
                          .schema = om_schema_index_new(),
                          .arena = om_arena_new()};
    nghttp2_option_new(&server->options);
    nghttp2_option_set_no_closed_streams(server->options, true);
    evconnlistener_set_cb(listener, on_accept, server);
    return server;
}

void om_server_free(om_server *server)
{
    if (!server)
        return;
    g_clear_pointer(&server->listener, evconnlistener_free);
    for (om_connection *connection; (connection = g_queue_peek_head(&server->connections));)
        om_connection_close(connection);
    event_free(server->sweeper);
    nghttp2_session_callbacks_del(server->callbacks);
    nghttp2_option_del(server->options);
    om_schema_index_free(server->schema);
    om_arena_free(server->arena);
    g_free(server);
}

const char *om_server_address(const om_server *server)
{
    return server->address.text;
}

int om_server_connection_count(const om_server *server)
{
    return (int)server->connections.length;
}

void om_server_drain(om_server *server, void (*done)(void *context), void *context)
{
    server->is_draining = true;
    server->done = done;
    server->done_context = context;
    g_clear_pointer(&server->listener, evconnlistener_free);
    for (GList *each = server->connections.head; each; each = each->next)
        om_connection_drain(each->data);
    event_active(server->sweeper, EV_TIMEOUT, 0);
}
