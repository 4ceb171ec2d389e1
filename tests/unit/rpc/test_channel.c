/* A channel against a server that runs on a thread of its own. */
#include "certificate.h"
#include "service.h"

#include <math.h>
#include <pthread.h>

#include "base/clock.h"
#include "rpc/channel.h"

#define assert_soon(condition)                                                                     \
    for (double limit = om_clock_seconds() + 20; !(condition); g_usleep(1000))                     \
    assert_true(om_clock_seconds() < limit)

typedef struct {
    service service;
    pthread_t thread;
    atomic_bool must_stop;
    atomic_int connections;
    om_channel *channel;
    om_error error;
    int replies, most_replies;
    size_t reply_bytes;
} rig;

static void *serve(void *context)
{
    rig *self = context;
    while (!self->must_stop) {
        event_base_loopexit(self->service.loop, &(struct timeval){.tv_usec = 2000});
        event_base_dispatch(self->service.loop);
        self->connections = om_server_connection_count(self->service.server);
    }
    return NULL;
}

static void connect_as(rig *self, om_access access)
{
    om_channel_free(self->channel);
    self->channel = om_channel_new(om_server_address(self->service.server), &access, &self->error);
    assert_non_null(self->channel);
}

static rig *start(om_access access, double idle_seconds)
{
    rig *self = g_new0(rig, 1);
    self->most_replies = G_MAXINT;
    service_open(&self->service, access, 8, idle_seconds);
    connect_as(self, (om_access){0});
    pthread_create(&self->thread, NULL, serve, self);
    return self;
}

static void stop(rig *self)
{
    om_channel_free(self->channel);
    self->must_stop = true;
    pthread_join(self->thread, NULL);
    service_close(&self->service);
    g_free(self);
}

static bool receive(om_payload reply, void *context, om_error *error)
{
    rig *self = context;
    self->reply_bytes += reply.size;
    return ++self->replies < self->most_replies || om_fail(error, OM_ERROR_INPUT, "enough");
}

static bool call_within(rig *self, const char *path, size_t size, double seconds)
{
    g_autofree char *text = g_strnfill(size, 'x');
    Oppmap__V1__TableFile request = OPPMAP__V1__TABLE_FILE__INIT;
    request.name = text;
    self->replies = 0;
    self->reply_bytes = 0;
    om_exchange exchange = {path, &request.base, seconds, receive, self};
    return om_channel_call(self->channel, &exchange, &self->error);
}

static bool call(rig *self, const char *path, size_t size)
{
    return call_within(self, path, size, 60);
}

static void assert_fails(rig *self, const char *path, size_t size, om_error_code code,
                         const char *part)
{
    assert_false(call(self, path, size));
    assert_contains(self->error.message, part);
    assert_int_equal(self->error.code, code);
}

static void carries_replies_and_failures(void **state)
{
    (void)state;
    rig *self = start((om_access){0}, 60);
    assert_true(call_within(self, "/test/Echo", 3, INFINITY));
    assert_int_equal(self->reply_bytes, 5);
    assert_true(call(self, "/test/Echo", 0));
    assert_int_equal(self->replies, 1);
    assert_true(call(self, "/test/Stream", 0));
    assert_int_equal(self->replies, PAGE_COUNT);
    assert_fails(self, "/test/Fail", 0, OM_ERROR_UNKNOWN_NAME, "100% na\xc3\xafve");
    stop(self);
}

static void limits_sizes_both_ways(void **state)
{
    (void)state;
    rig *self = start((om_access){0}, 60);
    assert_fails(self, "/test/Echo", MOST_REQUEST_BYTES, OM_ERROR_LIMIT, "limit of 8388608 bytes");
    assert_fails(self, "/test/Echo", 5 << 20, OM_ERROR_LIMIT, "limit of 4194304 bytes");
    assert_true(call(self, "/test/Echo", 3 << 20));
    stop(self);
}

static void abandons_late_and_cancelled_calls(void **state)
{
    (void)state;
    rig *self = start((om_access){0}, 60);
    self->most_replies = 1;
    assert_fails(self, "/test/Stream", 0, OM_ERROR_INPUT, "enough");
    assert_soon(self->service.abandoned == 1);
    self->most_replies = G_MAXINT;
    assert_true(call(self, "/test/Echo", 1));
    assert_false(call_within(self, "/test/Hang", 0, 0.05));
    assert_contains(self->error.message, "deadline passed");
    stop(self);
}

static void reconnects_after_an_idle_close(void **state)
{
    (void)state;
    rig *self = start((om_access){0}, 0.2);
    assert_true(call(self, "/test/Echo", 1));
    self->connections = 1;
    assert_soon(self->connections == 0);
    assert_true(call(self, "/test/Echo", 1));
    stop(self);
}

static void finishes_its_call_during_a_drain(void **state)
{
    (void)state;
    rig *self = start((om_access){0}, 60);
    assert_true(call(self, "/test/Drain", 0));
    assert_int_equal(self->replies, PAGE_COUNT);
    assert_soon(self->service.is_drained);
    stop(self);
}

static void needs_the_token_except_for_health(void **state)
{
    (void)state;
    char *token = write_file("secret\n"), *wrong = write_file("secreT\n");
    rig *self = start((om_access){.token = token}, 60);
    assert_fails(self, "/test/Echo", 1, OM_ERROR_SYSTEM, "bearer token");
    assert_true(call(self, "/grpc.health.v1.Health/Check", 0));
    connect_as(self, (om_access){.token = wrong});
    assert_fails(self, "/test/Echo", 5 << 20, OM_ERROR_SYSTEM, "bearer token");
    connect_as(self, (om_access){.token = token});
    assert_true(call(self, "/test/Echo", 1));
    stop(self);
    remove_file(token);
    remove_file(wrong);
}

static void verifies_both_sides_over_tls(void **state)
{
    (void)state;
    char *server = write_identity("IP:127.0.0.1"), *client = write_identity("DNS:client");
    rig *self = start((om_access){server, server, client, NULL}, 60);
    assert_fails(self, "/test/Echo", 1, OM_ERROR_SYSTEM, "if the server uses TLS");
    connect_as(self, (om_access){client, client, client, NULL});
    assert_fails(self, "/test/Echo", 1, OM_ERROR_SYSTEM, "self-signed");
    connect_as(self, (om_access){.authority = server});
    assert_fails(self, "/test/Echo", 1, OM_ERROR_SYSTEM, "certificate required");
    connect_as(self, (om_access){client, client, server, NULL});
    assert_true(call(self, "/test/Echo", 3 << 20));
    assert_true(call(self, "/test/Stream", 0));
    stop(self);

    self = start((om_access){client, client, NULL, NULL}, 60);
    connect_as(self, (om_access){.authority = client});
    assert_fails(self, "/test/Echo", 1, OM_ERROR_SYSTEM, "IP address mismatch");
    stop(self);
    remove_file(server);
    remove_file(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(carries_replies_and_failures),
        cmocka_unit_test(limits_sizes_both_ways),
        cmocka_unit_test(abandons_late_and_cancelled_calls),
        cmocka_unit_test(reconnects_after_an_idle_close),
        cmocka_unit_test(finishes_its_call_during_a_drain),
        cmocka_unit_test(needs_the_token_except_for_health),
        cmocka_unit_test(verifies_both_sides_over_tls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
