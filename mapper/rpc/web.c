/* Checks each HTTP request against the gate, and routes it. */
#include "rpc/web.h"

#include <event2/buffer.h>
#include <netinet/tcp.h>
#include <string.h>

#include "rpc/limits.h"
#include "rpc/listener.h"
#include "rpc/visitors.h"

enum {
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
};

struct om_web {
    const om_gate *gate;
    const om_route *routes;
    void *context;
    om_address address;
    struct evhttp *http;
    struct evconnlistener *listener; /* belongs to `http` */
    struct event *sweeper;
    om_visitors visitors;
};

static void add_header(struct evhttp_request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

void om_web_reply(struct evhttp_request *request, int status, const char *content_type,
                  const char *body, size_t size)
{
    char length[24];
    g_snprintf(length, sizeof length, "%zu", size);
    add_header(request, "Content-Type", content_type);
    add_header(request, "Content-Length", length);
    add_header(request, "X-Content-Type-Options", "nosniff");
    add_header(request, "Cache-Control", "no-store");
    /* evhttp would send the body even for HEAD. */
    if (size > 0 && evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), body, size);
    /* If the client has gone, this only frees the request. */
    evhttp_send_reply(request, status, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int status, const char *reason)
{
    om_web_reply(request, status, "text/plain; charset=utf-8", reason, strlen(reason));
}

/* A web page can point its own name at the loopback address, but it cannot hide that name. */
static bool may_be_rebound(const om_gate *gate, struct evhttp_request *request)
{
    const char *host = evhttp_request_get_host(request);
    if (gate->token || gate->web_tls || !host)
        return false;
    g_autofree char *text = g_strconcat(host, ":0", NULL);
    om_address address;
    om_error ignored;
    return !om_address_parse(text, &address, &ignored) || !om_address_is_loopback(&address);
}

static const om_route *find_route(const om_web *web, struct evhttp_request *request)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    for (const om_route *route = web->routes; route->path; route++)
        if (g_strcmp0(route->path, path) == 0)
            return route;
    return NULL;
}

static void on_request(struct evhttp_request *request, void *context)
{
    const om_web *web = context;
    const om_route *route = find_route(web, request);
    const char *authorization =
        evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    if (may_be_rebound(web->gate, request)) {
        refuse(request, STATUS_FORBIDDEN, "Host must be localhost or a loopback address\n");
    } else if (!(route && route->is_public) && !om_gate_admits_browser(web->gate, authorization)) {
        add_header(request, "WWW-Authenticate", "Basic realm=\"oppmap\"");
        add_header(request, "WWW-Authenticate", "Bearer realm=\"oppmap\"");
        refuse(request, STATUS_UNAUTHORIZED,
               "give the token as a bearer token, or as the password of any user\n");
    } else if (!route) {
        refuse(request, HTTP_NOTFOUND, "there is no such page\n");
    } else if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
        add_header(request, "Allow", "GET, HEAD");
        refuse(request, HTTP_BADMETHOD, "only GET and HEAD are allowed\n");
    } else {
        route->handle(request, web->context);
    }
}

static void sweep(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    om_web *web = context;
    evconnlistener_enable(web->listener);
    om_visitors_sweep(&web->visitors);
}

om_web *om_web_new(struct event_base *loop, const char *address, const om_gate *gate,
                   const om_route *routes, void *context, om_error *error)
{
    om_address bound;
    struct evconnlistener *listener = om_listener_new(loop, address, gate, &bound, error);
    if (!listener)
        return NULL;
    om_web *web = g_new(om_web, 1);
    *web = (om_web){.gate = gate,
                    .routes = routes,
                    .context = context,
                    .address = bound,
                    .http = evhttp_new(loop),
                    .listener = listener,
                    .sweeper = om_listener_sweeper(loop, sweep, web),
                    .visitors.tls = gate->web_tls};
    /* Accepted sockets inherit it. TLS writes a reply in pieces, which would wait for each
     * other. */
    setsockopt(evconnlistener_get_fd(listener), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    evhttp_set_max_headers_size(web->http, OM_RPC_MOST_HEADER_BYTES);
    evhttp_set_max_body_size(web->http, OM_WEB_MOST_BODY_BYTES);
    evhttp_set_timeout(web->http, OM_WEB_IDLE_SECONDS);
    evhttp_set_allowed_methods(web->http, G_MAXUINT16); /* or evhttp answers 501, not 405 */
    evhttp_set_bevcb(web->http, om_visitors_admit, &web->visitors);
    evhttp_set_gencb(web->http, on_request, web);
    evhttp_bind_listener(web->http, listener);
    return web;
}

void om_web_free(om_web *web)
{
    if (!web)
        return;
    event_free(web->sweeper);
    evhttp_free(web->http);
    om_visitors_sweep(&web->visitors);
    g_free(web);
}

const char *om_web_address(const om_web *web)
{
    return web->address.text;
}
