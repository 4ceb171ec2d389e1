/* A small service to test against. */
#ifndef OM_TESTS_RPC_SERVICE_H
#define OM_TESTS_RPC_SERVICE_H

#include "support.h"

#include <stdatomic.h>

#include "oppmap/v1/mapper.pb-c.h"
#include "rpc/server.h"

enum {
    MOST_REQUEST_BYTES = 8 << 20,
    PAGE_BYTES = 1 << 20,
    PAGE_COUNT = 24,
};

typedef struct {
    struct event_base *loop;
    om_gate *gate;
    om_method methods[5];
    om_server *server;
    om_call *waiting; /* the last that was deferred */
    atomic_int pages, abandoned;
    atomic_bool is_drained;
} service;

static inline void send_text(om_call *call, char *text)
{
    Oppmap__V1__TableFile reply = OPPMAP__V1__TABLE_FILE__INIT;
    reply.name = text;
    om_call_send(call, &reply.base);
}

static inline void echo(om_call *call, om_payload payload, void *context)
{
    (void)context;
    g_autoptr(om_arena) arena = om_arena_new();
    om_error error;
    Oppmap__V1__TableFile *request =
        om_wire_unpack(arena, &oppmap__v1__table_file__descriptor, payload, &error);
    if (request)
        send_text(call, request->name);
    om_call_finish(call, request ? OM_RPC_OK : om_rpc_code_of(error.code),
                   request ? NULL : error.message);
}

static inline void fail_call(om_call *call, om_payload payload, void *context)
{
    (void)payload, (void)context;
    om_call_finish(call, OM_RPC_NOT_FOUND, "100% na\xc3\xafve");
}

static inline void count_abandoned(void *context)
{
    ((service *)context)->abandoned++;
}

static inline void hang(om_call *call, om_payload payload, void *context)
{
    (void)payload;
    ((service *)context)->waiting = call;
    om_call_defer(call, (om_call_watcher){count_abandoned, NULL, context});
}

static inline void send_page(void *context)
{
    service *self = context;
    g_autofree char *text = g_strnfill(PAGE_BYTES, 'x');
    Oppmap__V1__TableFile page = OPPMAP__V1__TABLE_FILE__INIT;
    page.name = text;
    GByteArray *frames = g_byte_array_new();
    om_wire_pack(frames, &page.base);
    om_call_send_frames(self->waiting, frames);
    if (++self->pages == PAGE_COUNT)
        om_call_finish(self->waiting, OM_RPC_OK, NULL);
}

static inline void stream_pages(om_call *call, om_payload payload, void *context)
{
    (void)payload;
    service *self = context;
    self->waiting = call;
    self->pages = 0;
    om_call_defer(call, (om_call_watcher){count_abandoned, send_page, self});
    send_page(self);
}

static inline void note_drained(void *context)
{
    ((service *)context)->is_drained = true;
}

static inline void drain_and_stream(om_call *call, om_payload payload, void *context)
{
    om_server_drain(((service *)context)->server, note_drained, context);
    stream_pages(call, payload, context);
}

static inline void service_open(service *self, om_access access, int most_connections,
                                double idle_seconds)
{
    om_error error;
    *self = (service){.loop = event_base_new(),
                      .gate = om_gate_new(&access, &error),
                      .methods = {{"/test/Echo", MOST_REQUEST_BYTES, echo, self},
                                  {"/test/Fail", 100, fail_call, self},
                                  {"/test/Hang", 100, hang, self},
                                  {"/test/Stream", 100, stream_pages, self},
                                  {"/test/Drain", 100, drain_and_stream, self}}};
    assert_non_null(self->gate);
    om_server_settings settings = {.address = "localhost:0",
                                   .gate = self->gate,
                                   .most_connections = most_connections,
                                   .idle_seconds = idle_seconds,
                                   .methods = self->methods,
                                   .method_count = G_N_ELEMENTS(self->methods)};
    self->server = om_server_new(self->loop, &settings, &error);
    assert_non_null(self->server);
}

static inline void service_close(service *self)
{
    om_server_free(self->server);
    om_gate_free(self->gate);
    event_base_free(self->loop);
}

#endif
