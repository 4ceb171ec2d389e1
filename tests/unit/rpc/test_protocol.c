/* The server against clients that break the rules, stepped by hand on one thread. */
#include "service.h"

#include <sys/socket.h>

#include "rpc/attempt.h"
#include "rpc/metadata.h"
#include "rpc/serving.h"

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1
#define EMPTY "\0\0\0\0\0"

#define step_until(host, peer, condition)                                                          \
    for (double limit = om_clock_seconds() + 20; !(condition); step(host, peer))                   \
    assert_true(om_clock_seconds() < limit)

typedef struct {
    om_link link;
    bool is_greeted, is_lost;
    om_exchange exchange;
    om_attempt attempt;
    om_error error;
    GByteArray *request;
    int replies;
} client;

static bool count_reply(om_payload reply, void *context, om_error *error)
{
    (void)reply, (void)error;
    ((client *)context)->replies++;
    return true;
}

static client *join(service *host)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    om_server_adopt(host->server, ends[0]);
    client *peer = g_new0(client, 1);
    peer->exchange = (om_exchange){.receive = count_reply, .context = peer};
    peer->request = g_byte_array_new();
    om_link_open(&peer->link, ends[1], NULL, om_attempt_session_new(&peer->is_greeted));
    return peer;
}

static void leave(client *peer)
{
    om_link_close(&peer->link);
    om_attempt_clear(&peer->attempt);
    g_byte_array_unref(peer->request);
    g_free(peer);
}

static void step(service *host, client *peer)
{
    om_link_send(&peer->link);
    event_base_loop(host->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE);
    peer->is_lost |= !om_link_receive(&peer->link);
}

/* The header, unless its name is NULL, is added or replaces the usual one. */
static int32_t ask(client *peer, const char *path, const char *name, const char *value,
                   const uint8_t *body, size_t size)
{
    nghttp2_nv headers[6] = {
        om_metadata_header(":method", "POST"), om_metadata_header(":scheme", "http"),
        om_metadata_header(":authority", "test"), om_metadata_header(":path", path),
        om_metadata_header("content-type", "application/grpc+proto")};
    size_t count = 5, at = 0;
    while (name && at < count && g_strcmp0((const char *)headers[at].name, name) != 0)
        at++;
    if (name)
        headers[at] = om_metadata_header(name, value);
    g_byte_array_append(g_byte_array_set_size(peer->request, 0), body, (guint)size);
    om_attempt_clear(&peer->attempt);
    peer->attempt = (om_attempt){
        .exchange = &peer->exchange, .error = &peer->error, .peer = "", .request = peer->request};
    return om_attempt_submit(&peer->attempt, peer->link.session, headers, MAX(count, at + 1));
}

static int status_of(service *host, client *peer)
{
    step_until(host, peer, peer->attempt.is_closed);
    return peer->attempt.status;
}

static int set_up(void **state)
{
    *state = g_new(service, 1);
    service_open(*state, (om_access){0}, 2, 3600);
    return 0;
}

static int tear_down(void **state)
{
    service_close(*state);
    g_free(*state);
    return 0;
}

static void gives_each_fault_its_status(void **state)
{
    g_autofree char *long_value = g_strnfill(OM_RPC_MOST_HEADER_BYTES, 'a');
    const struct {
        const char *name, *value;
        const uint8_t *body;
        size_t size;
        om_rpc_code status;
    } cases[] = {
        {":path", "/test/None", BYTES(EMPTY), OM_RPC_UNIMPLEMENTED},
        {":method", "PUT", BYTES(EMPTY), OM_RPC_INTERNAL},
        {"content-type", "application/grpc-web", BYTES(EMPTY), OM_RPC_INVALID_ARGUMENT},
        {"grpc-encoding", "snappy", BYTES(EMPTY), OM_RPC_UNIMPLEMENTED},
        {"grpc-encoding", "gzip", BYTES("\1\0\0\0\1x"), OM_RPC_INVALID_ARGUMENT},
        {"grpc-timeout", "soon", BYTES(EMPTY), OM_RPC_INTERNAL},
        {"grpc-timeout", "0n", BYTES(EMPTY), OM_RPC_DEADLINE_EXCEEDED},
        {"padding", long_value, BYTES(EMPTY), OM_RPC_RESOURCE_EXHAUSTED},
        {NULL, NULL, BYTES(EMPTY EMPTY), OM_RPC_UNIMPLEMENTED},
        {NULL, NULL, BYTES("\0\0"), OM_RPC_INTERNAL},
        {NULL, NULL, BYTES("\0\0\0\0\2x"), OM_RPC_INTERNAL},
        {NULL, NULL, BYTES("\1\0\0\0\0"), OM_RPC_INTERNAL},
        {NULL, NULL, BYTES("\2\0\0\0\0"), OM_RPC_INTERNAL},
        {NULL, NULL, BYTES("\0\xff\xff\xff\xff"), OM_RPC_RESOURCE_EXHAUSTED},
        {NULL, NULL, BYTES(""), OM_RPC_UNIMPLEMENTED},
        {"grpc-encoding", "gzip", BYTES(EMPTY), OM_RPC_OK},
    };
    client *peer = join(*state);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ask(peer, "/test/Echo", cases[i].name, cases[i].value, cases[i].body, cases[i].size);
        assert_int_equal(status_of(*state, peer), cases[i].status);
    }
    leave(peer);
}

static void abandons_on_a_reset_or_a_deadline(void **state)
{
    service *host = *state;
    client *peer = join(host);
    int32_t stream = ask(peer, "/test/Hang", NULL, NULL, BYTES(EMPTY));
    step_until(host, peer, host->waiting);
    nghttp2_submit_rst_stream(peer->link.session, NGHTTP2_FLAG_NONE, stream, NGHTTP2_CANCEL);
    step_until(host, peer, host->abandoned == 1);
    ask(peer, "/test/Hang", "grpc-timeout", "100m", BYTES(EMPTY));
    assert_int_equal(status_of(host, peer), OM_RPC_DEADLINE_EXCEEDED);
    assert_int_equal(host->abandoned, 2);
    leave(peer);
}

static void sweep_later(service *host, double seconds)
{
    om_connection_sweep(g_queue_peek_head(&host->server->connections),
                        om_clock_seconds() + seconds);
}

static void holds_back_from_a_client_that_does_not_read(void **state)
{
    service *host = *state;
    client *peer = join(host);
    ask(peer, "/test/Stream", NULL, NULL, BYTES(EMPTY));
    step_until(host, peer, host->pages == 1);
    for (int i = 0; i < 1000; i++)
        event_base_loop(host->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE);
    assert_true(host->pages <= 5);
    sweep_later(host, OM_RPC_STALL_SECONDS + 1);
    assert_int_equal(host->abandoned, 1);
    assert_int_equal(om_server_connection_count(host->server), 0);
    leave(peer);

    peer = join(host);
    sweep_later(host, OM_RPC_HANDSHAKE_SECONDS + 1);
    assert_int_equal(om_server_connection_count(host->server), 0);
    leave(peer);
}

static void sheds_only_large_requests_when_its_buffers_are_full(void **state)
{
    service *host = *state;
    client *peer = join(host);
    const uint8_t large[OM_FRAME_PREFIX_BYTES + (64 << 10)] = {0, 0, 1, 0, 0};
    host->server->buffered_bytes = OM_RPC_MOST_BUFFERED_BYTES;
    ask(peer, "/test/Echo", NULL, NULL, large, sizeof large);
    assert_int_equal(status_of(host, peer), OM_RPC_RESOURCE_EXHAUSTED);
    ask(peer, "/test/Echo", NULL, NULL, BYTES("\0\0\0\0\3\n\1x"));
    assert_int_equal(status_of(host, peer), OM_RPC_OK);
    assert_int_equal(host->server->buffered_bytes, OM_RPC_MOST_BUFFERED_BYTES);
    leave(peer);
}

static void makes_room_but_keeps_working_connections(void **state)
{
    service *host = *state;
    client *working = join(host), *silent = join(host);
    ask(working, "/test/Hang", NULL, NULL, BYTES(EMPTY));
    step_until(host, working, host->waiting);
    client *idle = join(host);
    step_until(host, silent, silent->is_lost);
    ask(idle, "/test/Echo", NULL, NULL, BYTES(EMPTY));
    assert_int_equal(status_of(host, idle), OM_RPC_OK);
    client *newcomer = join(host);
    step_until(host, idle, idle->is_lost);
    om_call_finish(host->waiting, OM_RPC_OK, NULL);
    assert_int_equal(status_of(host, working), OM_RPC_OK);
    leave(working), leave(silent), leave(idle), leave(newcomer);
}

static void drains_past_watchers_and_silent_clients(void **state)
{
    service *host = *state;
    client *watcher = join(host), *silent = join(host);
    ask(watcher, "/grpc.health.v1.Health/Watch", NULL, NULL, BYTES(EMPTY));
    step_until(host, watcher, watcher->replies == 1);
    om_server_drain(host->server, note_drained, host);
    assert_int_equal(status_of(host, watcher), OM_RPC_UNAVAILABLE);
    assert_int_equal(watcher->replies, 2);
    step_until(host, watcher, host->is_drained);
    leave(watcher), leave(silent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(gives_each_fault_its_status, set_up, tear_down),
        cmocka_unit_test_setup_teardown(abandons_on_a_reset_or_a_deadline, set_up, tear_down),
        cmocka_unit_test_setup_teardown(holds_back_from_a_client_that_does_not_read, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(sheds_only_large_requests_when_its_buffers_are_full, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(makes_room_but_keeps_working_connections, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(drains_past_watchers_and_silent_clients, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
