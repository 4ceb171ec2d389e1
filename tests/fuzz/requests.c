/* A libFuzzer target for the service's handling of requests, from the socket to the placer, the
 * solver and the database.
 *
 * An input is a list of calls: a byte for the method, two for the length, and the message. One that
 * starts with RAW is sent as HTTP/2 frames just as it is. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "service/calls.h"
#include "service/pricing.h"

enum {
    RAW = 0xff,
    GZIPPED = 0x80,
    MOST_REPLY_BYTES = 1 << 15, /* within the first window, since the harness grants no more */
    DATA = 0,
    HEADERS = 1,
    END_STREAM = 1,
    END_HEADERS = 4
};

static const char PREFACE[] = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0";

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static void add_frame(GByteArray *bytes, int kind, int flags, int stream, const GByteArray *payload)
{
    guint8 head[] = {
        0, (guint8)(payload->len >> 8), (guint8)payload->len, (guint8)kind, (guint8)flags, 0,
        0, (guint8)(stream >> 8),       (guint8)stream};
    g_byte_array_append(g_byte_array_append(bytes, head, sizeof head), payload->data, payload->len);
}

static void add_call(GByteArray *bytes, int stream, guint8 method, const uint8_t *message,
                     size_t size)
{
    g_autofree char *path =
        g_strconcat("/oppmap.v1.Mapper/", om_calls_name(method % GZIPPED % om_calls_count()), NULL);
    const char *texts[] = {":method",       "POST",  ":scheme", "http",         ":authority",
                           "localhost",     ":path", path,      "content-type", "application/grpc",
                           "grpc-encoding", "gzip"};
    g_autoptr(GByteArray) payload = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        guint8 head[] = {0, (guint8)strlen(texts[i])};
        g_byte_array_append(payload, head + i % 2, 2 - i % 2);
        g_byte_array_append(payload, (const guint8 *)texts[i], head[1]);
    }
    add_frame(bytes, HEADERS, END_HEADERS, stream, payload);
    guint8 prefix[] = {method >= GZIPPED, 0, 0, (guint8)(size >> 8), (guint8)size};
    g_byte_array_append(g_byte_array_set_size(payload, 0), prefix, sizeof prefix);
    add_frame(bytes, DATA, END_STREAM, stream, g_byte_array_append(payload, message, (guint)size));
}

static bool is_busy(const om_service *service)
{
    return service->queued[OM_WRITERS] + service->queued[OM_SOLVERS] + service->queued[OM_READERS] >
               0 ||
           om_pricing_get_record(service->pricing).is_solving;
}

static void exchange(om_service *service, int socket, const void *bytes, size_t size)
{
    send(socket, bytes, size, MSG_DONTWAIT);
    event_base_loop(service->loop, EVLOOP_NONBLOCK);
    while (is_busy(service))
        event_base_loop(service->loop, EVLOOP_ONCE);
    char reply[MOST_REPLY_BYTES];
    recv(socket, reply, sizeof reply, MSG_DONTWAIT);
}

static void play(om_service *service, const uint8_t *input, size_t size)
{
    int sockets[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    om_server_adopt(service->server, sockets[0]);
    exchange(service, sockets[1], PREFACE, sizeof PREFACE - 1);
    if (size > 0 && input[0] == RAW)
        exchange(service, sockets[1], input + 1, size - 1);
    for (size_t at = 0, stream = 1; at + 3 <= size && input[0] != RAW; stream += 2) {
        size_t length = MIN((size_t)(input[at + 1] << 8 | input[at + 2]), size - at - 3);
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        add_call(bytes, (int)stream, input[at], input + at + 3, length);
        exchange(service, sockets[1], bytes->data, bytes->len);
        at += 3 + length;
    }
    close(sockets[1]);
}

/* Each input gets a service of its own, so that a finding can be repeated. */
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    g_autofree char *folder = g_dir_make_tmp("oppmap-fuzz-XXXXXX", NULL);
    g_autofree char *database = g_build_filename(folder, "db", NULL);
    om_service_settings settings = om_service_default_settings();
    settings.address = "127.0.0.1:0";
    settings.database = database;
    settings.folder = EXAMPLE_FOLDER;
    settings.log = NULL;
    settings.placer.delay_seconds = (double)(size % 2);
    settings.placer.goal.power_cap_watts = size % 3 ? INFINITY : 2500;

    om_error error;
    struct event_base *loop = event_base_new();
    om_service *service = om_service_new(loop, &settings, &error);
    if (!service)
        g_error("%s", error.message);
    play(service, input, size);
    om_service_free(service);
    event_base_free(loop);

    for (const char *const *ending = (const char *[]){"", "-wal", "-shm", NULL}; *ending;
         ending++) {
        g_autofree char *path = g_strconcat(database, *ending, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
    return 0;
}
