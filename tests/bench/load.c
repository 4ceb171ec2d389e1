/* Plays a cluster's heartbeats against Assign, and prints their rate and latency.
 *
 *     load PORT CALLS IN_FLIGHT PER_SECOND < CLUSTER
 *
 * CLUSTER has lines "node NAME" and "job NAME APP TASKS". At each heartbeat a node finishes its
 * oldest task, and takes what it is given. Finished tasks are replaced through ReportJobs. With a
 * PER_SECOND above 0, latency counts from when a call was due, so a stall counts for every call
 * that it delays. */
#define _GNU_SOURCE // NOLINT: for ppoll

#include <arpa/inet.h>
#include <math.h>
#include <netinet/tcp.h>
#include <nghttp2/nghttp2.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/keys.h"
#include "oppmap/v1/mapper.pb-c.h"
#include "rpc/wire.h"

enum {
    MOST_TASKS = 8, /* on a node */
    CALLS_PER_REPORT = 256,
    PREFIX_BYTES = 5
};

typedef struct {
    int jobs[MOST_TASKS]; /* the oldest first */
    int count;
} node_state;

typedef struct {
    int node; /* -1 for a report */
    double due;
    GByteArray *bytes; /* the request, and then the reply */
} call;

typedef struct {
    int socket;
    nghttp2_session *session;
    om_arena *arena;
    om_keys node_names, job_names;
    node_state *nodes;
    GPtrArray *jobs;
    int in_flight;
    long sent, started, succeeded, ended;
    om_doubles latencies;
} player;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "load: %s\n", what);
    exit(1);
}

static ssize_t give_request(nghttp2_session *session, int32_t stream, uint8_t *buffer, size_t room,
                            uint32_t *flags, nghttp2_data_source *source, void *context)
{
    (void)session, (void)stream, (void)context;
    GByteArray *bytes = ((call *)source->ptr)->bytes;
    size_t size = MIN(room, bytes->len);
    memcpy(buffer, bytes->data, size);
    g_byte_array_remove_range(bytes, 0, (guint)size);
    *flags |= bytes->len == 0 ? NGHTTP2_DATA_FLAG_EOF : 0;
    return (ssize_t)size;
}

static void submit(player *state, const char *path, const void *request, int node, double due)
{
    const char *texts[][2] = {{":method", "POST"},         {":scheme", "http"},
                              {":authority", "localhost"}, {":path", path},
                              {"te", "trailers"},          {"content-type", "application/grpc"}};
    nghttp2_nv headers[G_N_ELEMENTS(texts)];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        headers[i] = (nghttp2_nv){(uint8_t *)texts[i][0], (uint8_t *)texts[i][1],
                                  strlen(texts[i][0]), strlen(texts[i][1]), NGHTTP2_NV_FLAG_NONE};
    call *made = g_new(call, 1);
    *made = (call){node, due, g_byte_array_new()};
    om_wire_pack(made->bytes, request);
    nghttp2_submit_request(state->session, NULL, headers, G_N_ELEMENTS(headers),
                           &(nghttp2_data_provider){{.ptr = made}, give_request}, made);
    state->in_flight++;
}

static void beat(player *state, double due)
{
    int node = (int)(state->sent * 7919 % om_keys_count(&state->node_names));
    node_state *own = &state->nodes[node];
    Oppmap__V1__Tasks tasks[MOST_TASKS];
    Oppmap__V1__Tasks *pointers[MOST_TASKS];
    for (int i = 0; i < own->count; i++) {
        oppmap__v1__tasks__init(pointers[i] = &tasks[i]);
        tasks[i].job = (char *)om_names_get(&state->job_names, own->jobs[i]);
    }
    Oppmap__V1__AssignRequest request = OPPMAP__V1__ASSIGN_REQUEST__INIT;
    request.node = (char *)om_names_get(&state->node_names, node);
    request.finished = pointers;
    request.n_finished = own->count > 0;
    request.running = pointers + 1;
    request.n_running = own->count -= own->count > 0;
    memmove(own->jobs, own->jobs + 1, own->count * sizeof *own->jobs);
    submit(state, "/oppmap.v1.Mapper/Assign", &request, node, due);

    if (++state->sent % CALLS_PER_REPORT != 0)
        return;
    Oppmap__V1__ReportJobsRequest report = OPPMAP__V1__REPORT_JOBS_REQUEST__INIT;
    report.jobs = (Oppmap__V1__Job **)state->jobs->pdata;
    report.n_jobs = state->jobs->len;
    submit(state, "/oppmap.v1.Mapper/ReportJobs", &report, -1, due);
}

static int take_bytes(nghttp2_session *session, uint8_t flags, int32_t stream, const uint8_t *bytes,
                      size_t size, void *context)
{
    (void)flags, (void)context;
    call *own = nghttp2_session_get_stream_user_data(session, stream);
    g_byte_array_append(own->bytes, bytes, (guint)size);
    return 0;
}

static int take_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                       size_t name_size, const uint8_t *value, size_t value_size, uint8_t flags,
                       void *context)
{
    (void)session, (void)frame, (void)name_size, (void)value_size, (void)flags;
    ((player *)context)->succeeded +=
        strcmp((const char *)name, "grpc-status") == 0 && strcmp((const char *)value, "0") == 0;
    return 0;
}

static void take_starts(player *state, const call *own)
{
    om_error error;
    const Oppmap__V1__AssignResponse *reply =
        om_wire_unpack(state->arena, &oppmap__v1__assign_response__descriptor,
                       (om_payload){own->bytes->data + PREFIX_BYTES, own->bytes->len - PREFIX_BYTES,
                                    false, 1 << 20},
                       &error);
    require(reply, error.message);
    node_state *node = &state->nodes[own->node];
    for (size_t s = 0; s < reply->n_starts; s++) {
        require(node->count + reply->starts[s]->tasks <= MOST_TASKS, "a node is overfull");
        for (int i = 0; i < reply->starts[s]->tasks; i++, state->started++)
            node->jobs[node->count++] = om_names_find(&state->job_names, reply->starts[s]->job);
    }
    om_arena_reset(state->arena);
}

static int end_call(nghttp2_session *session, int32_t stream, uint32_t code, void *context)
{
    player *state = context;
    call *own = nghttp2_session_get_stream_user_data(session, stream);
    require(code == 0 && state->succeeded >= ++state->ended, "a call failed");
    if (own->node >= 0) {
        om_vector_push(state->latencies, now() - own->due);
        take_starts(state, own);
    }
    state->in_flight--;
    g_byte_array_unref(own->bytes);
    g_free(own);
    return 0;
}

static void read_cluster(player *state)
{
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        char **words = g_strsplit(g_strchomp(line), " ", 4);
        if (g_strv_length(words) == 2) {
            om_names_add(&state->node_names, words[1]);
            g_strfreev(words);
            continue;
        }
        Oppmap__V1__Job *job = g_new(Oppmap__V1__Job, 1);
        oppmap__v1__job__init(job);
        job->job = words[1];
        job->app = words[2];
        job->tasks = (uint32_t)g_ascii_strtoull(words[3], NULL, 10);
        om_names_add(&state->job_names, job->job);
        g_ptr_array_add(state->jobs, job);
    }
    state->nodes = g_new0(node_state, om_keys_count(&state->node_names));
}

static void connect_to(player *state, int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    state->socket = socket(AF_INET, SOCK_STREAM, 0);
    require(connect(state->socket, (struct sockaddr *)&address, sizeof address) == 0,
            "cannot connect");
    setsockopt(state->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, take_bytes);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, take_header);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, end_call);
    nghttp2_session_client_new(&state->session, callbacks, state);
    nghttp2_submit_settings(state->session, NGHTTP2_FLAG_NONE, NULL, 0);
}

/* Writes what is queued, and reads what comes within `seconds`. */
static void exchange(player *state, GByteArray *out, double seconds)
{
    const uint8_t *bytes = NULL;
    g_byte_array_set_size(out, 0);
    for (ssize_t size; (size = nghttp2_session_mem_send(state->session, &bytes)) > 0;)
        g_byte_array_append(out, bytes, (guint)size);
    require(out->len == 0 || write(state->socket, out->data, out->len) == out->len, "cannot write");
    struct timespec wait = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    if (ppoll(&(struct pollfd){state->socket, POLLIN, 0}, 1, &wait, NULL) == 0)
        return;
    uint8_t buffer[1 << 16];
    ssize_t size = read(state->socket, buffer, sizeof buffer);
    require(size > 0 && nghttp2_session_mem_recv(state->session, buffer, size) == size,
            "the connection is lost");
}

int main(int argc, char **argv)
{
    require(argc == 5, "usage: load PORT CALLS IN_FLIGHT PER_SECOND < CLUSTER");
    long calls = strtol(argv[2], NULL, 10);
    long most_in_flight = strtol(argv[3], NULL, 10);
    double per_second = strtod(argv[4], NULL);
    player state = {.arena = om_arena_new(), .jobs = g_ptr_array_new()};
    read_cluster(&state);
    connect_to(&state, (int)strtol(argv[1], NULL, 10));
    prctl(PR_SET_TIMERSLACK, 1);

    GByteArray *out = g_byte_array_new();
    double start = now();
    while (state.sent < calls || state.in_flight > 0) {
        double wait = 1;
        while (state.sent < calls && state.in_flight < most_in_flight) {
            double due = per_second > 0 ? start + (double)state.sent / per_second : now();
            double early = due - now();
            if (early > 0) {
                wait = early;
                break;
            }
            beat(&state, due);
        }
        exchange(&state, out, wait);
    }
    double seconds = now() - start;
    om_vector_sort(state.latencies, om_compare_falling);
    const double *slowest = state.latencies.at;
    printf("{\"per_second\": %g, \"starts\": %ld, \"p50\": %g, \"p99\": %g, \"most\": %g}\n",
           (double)calls / seconds, state.started, slowest[calls / 2], slowest[calls / 100],
           *slowest);
    return 0;
}
