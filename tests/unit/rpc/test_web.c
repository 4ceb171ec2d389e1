/* The HTTP port against raw sockets, stepped by hand on one thread. */
#include "support.h"

#include <errno.h>
#include <event2/event.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "rpc/dial.h"
#include "rpc/limits.h"
#include "rpc/web.h"

#define step_until(self, condition)                                                                \
    for (double limit = om_clock_seconds() + 20; !(condition);                                     \
         event_base_loop((self)->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE))                             \
    assert_true(om_clock_seconds() < limit)

typedef struct {
    struct event_base *loop;
    om_gate *gate;
    om_web *web;
    struct evhttp_request *waiting;
    char reply[1024];
} site;

static void answer(struct evhttp_request *request, void *context)
{
    (void)context;
    om_web_reply(request, HTTP_OK, "text/plain", "hello", 5);
}

static void postpone(struct evhttp_request *request, void *context)
{
    ((site *)context)->waiting = request;
}

static const om_route routes[] = {
    {"/", false, answer}, {"/open", true, answer}, {"/later", false, postpone}, {0}};

static void open_site(site *self, const char *token)
{
    om_error error;
    *self =
        (site){.loop = event_base_new(), .gate = om_gate_new(&(om_access){.token = token}, &error)};
    self->web = om_web_new(self->loop, "localhost:0", self->gate, routes, self, &error);
    assert_non_null(self->web);
}

static void close_site(site *self)
{
    om_web_free(self->web);
    om_gate_free(self->gate);
    event_base_free(self->loop);
}

static int visit(site *self, const char *request)
{
    om_address address;
    om_error error;
    assert_true(om_address_parse(om_web_address(self->web), &address, &error));
    int socket = om_dial_socket(&address, om_clock_seconds() + 20, &error);
    assert_int_equal(send(socket, request, strlen(request), 0), strlen(request));
    return socket;
}

/* Keeps whatever has arrived. */
static bool has_closed(site *self, int socket)
{
    size_t length = strlen(self->reply);
    ssize_t size = recv(socket, self->reply + length, sizeof self->reply - length - 1, 0);
    return size == 0 || (size < 0 && errno != EAGAIN);
}

static const char *fetch(site *self, const char *line, const char *header)
{
    g_autofree char *request = g_strdup_printf("%s HTTP/1.0\r\n%s\r\n\r\n", line, header);
    int socket = visit(self, request);
    memset(self->reply, 0, sizeof self->reply);
    step_until(self, has_closed(self, socket));
    close(socket);
    return self->reply;
}

static void routes_requests_for_loopback_names(void **state)
{
    (void)state;
    site self;
    open_site(&self, NULL);
    assert_true(g_str_has_suffix(fetch(&self, "GET /?a=1", "Host: localhost:1"), "\r\n\r\nhello"));
    assert_contains(self.reply, "X-Content-Type-Options: nosniff");
    assert_true(g_str_has_suffix(fetch(&self, "HEAD /", "Host: [::1]:1"), "\r\n\r\n"));
    assert_contains(self.reply, "Content-Length: 5");
    assert_contains(fetch(&self, "GET /none", "Host: [::1]"), " 404 ");
    assert_contains(fetch(&self, "DELETE /", "Host: 127.0.0.1"), " 405 ");
    assert_contains(fetch(&self, "GET /open", "Host: rebound.example"), " 403 ");
    assert_contains(fetch(&self, "POST /", "Content-Length: 5000"), " 413 ");
    close_site(&self);
}

static void asks_for_the_token(void **state)
{
    (void)state;
    site self;
    char *token = write_file("secret");
    open_site(&self, token);
    assert_contains(fetch(&self, "GET /", "Authorization: Bearer guess"), " 401 ");
    assert_contains(self.reply, "WWW-Authenticate: Basic");
    assert_contains(fetch(&self, "GET /", "Authorization: Bearer secret"), " 200 ");
    assert_contains(fetch(&self, "GET /open", "Host: any.example"), " 200 ");
    close_site(&self);
    remove_file(token);
}

static void drops_the_oldest_even_if_it_awaits_a_reply(void **state)
{
    (void)state;
    site self;
    open_site(&self, NULL);
    int oldest = visit(&self, "GET /later HTTP/1.1\r\n\r\n"), silent[OM_WEB_MOST_CONNECTIONS];
    step_until(&self, self.waiting);
    for (int i = 0; i < OM_WEB_MOST_CONNECTIONS; i++)
        silent[i] = visit(&self, "");
    step_until(&self, has_closed(&self, oldest));
    assert_false(has_closed(&self, silent[0]));
    answer(self.waiting, NULL);
    assert_contains(fetch(&self, "GET /", "Host: localhost"), " 200 ");
    for (int i = 0; i < OM_WEB_MOST_CONNECTIONS; i++)
        close(silent[i]);
    close(oldest);
    close_site(&self);
}

static void drops_an_endless_chunk_size(void **state)
{
    (void)state;
    site self;
    open_site(&self, NULL);
    g_autofree char *digits = g_strnfill(1024, '0');
    int socket = visit(&self, "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n");
    step_until(&self, send(socket, digits, 1024, 0) < 0 && errno != EAGAIN);
    close(socket);
    close_site(&self);
}

static void says_why_it_cannot_listen(void **state)
{
    (void)state;
    site self;
    om_error error;
    open_site(&self, NULL);
    assert_null(om_web_new(self.loop, om_web_address(self.web), self.gate, routes, NULL, &error));
    assert_int_equal(error.code, OM_ERROR_SYSTEM);
    assert_null(om_web_new(self.loop, "192.0.2.1:0", self.gate, routes, NULL, &error));
    assert_int_equal(error.code, OM_ERROR_SETTINGS);
    close_site(&self);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_requests_for_loopback_names),
        cmocka_unit_test(asks_for_the_token),
        cmocka_unit_test(drops_the_oldest_even_if_it_awaits_a_reply),
        cmocka_unit_test(drops_an_endless_chunk_size),
        cmocka_unit_test(says_why_it_cannot_listen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
