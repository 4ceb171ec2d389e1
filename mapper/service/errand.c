#include "service/errand.h"

enum {
    MOST_QUEUED_BYTES = 512 << 20,
    MOST_PAUSED = 64 /* each holds a whole result */
};

static void release_memory(om_errand *errand)
{
    if (errand->free_state)
        errand->free_state(errand->state);
    errand->free_state = NULL;
    g_clear_pointer(&errand->state, g_free);
    g_clear_pointer(&errand->arena, om_arena_free);
    g_free((void *)g_steal_pointer(&errand->payload.bytes));
}

static void uncount(om_errand *errand)
{
    errand->service->queued[errand->first_pool] -= errand->is_counted;
    errand->service->queued_bytes -= errand->is_counted ? errand->counted_bytes : 0;
    errand->is_counted = false;
}

static void end(om_errand *errand)
{
    if (errand->call && errand->has_failed)
        om_call_finish(errand->call, om_rpc_code_of(errand->error.code), errand->error.message);
    else if (errand->call)
        om_call_finish(errand->call, OM_RPC_OK, NULL);
    uncount(errand);
    release_memory(errand);
    if (errand->frames)
        g_byte_array_unref(errand->frames);
    g_free(errand);
}

static void take_step(om_errand *errand)
{
    om_errand_step *step = errand->step;
    errand->step = NULL;
    errand->is_on_loop = false;
    errand->has_failed = !step(errand);
    if (errand->has_failed)
        errand->step = NULL;
}

static void run(om_work *work)
{
    om_errand *errand = (om_errand *)work;
    if (!errand->request) {
        errand->request =
            om_wire_unpack(errand->arena, errand->type, errand->payload, &errand->error);
        g_free((void *)g_steal_pointer(&errand->payload.bytes));
        errand->has_failed = !errand->request;
    }
    if (errand->has_failed || errand->is_abandoned)
        errand->step = NULL;
    else
        take_step(errand);
    /* Freeing a large plan takes long enough to be felt on the loop. */
    if (!errand->step)
        release_memory(errand);
}

static void submit(om_errand *errand)
{
    bool defers = errand->first_pool == OM_SOLVERS && errand->service->is_busy;
    errand->workers = errand->service->pools[defers ? OM_IDLE_SOLVERS : errand->pool];
    om_workers_submit(errand->workers, &errand->work);
}

static void unpause(om_errand *errand)
{
    g_queue_unlink(&errand->service->paused, &errand->in_paused);
    errand->in_paused.data = NULL;
}

/* A client that reads slowly must not keep others out of the queue. */
static void wait_for_client(om_errand *errand)
{
    GQueue *paused = &errand->service->paused;
    uncount(errand);
    errand->in_paused.data = errand;
    g_queue_push_tail_link(paused, &errand->in_paused);
    if (paused->length <= MOST_PAUSED)
        return;
    om_errand *slowest = g_queue_peek_head(paused);
    unpause(slowest);
    slowest->has_failed =
        !om_fail(&slowest->error, OM_ERROR_LIMIT,
                 "more than %d replies wait to be read, and this one longest", MOST_PAUSED);
    end(slowest);
}

static void go_on(om_work *work)
{
    om_errand *errand = (om_errand *)work;
    while (errand->step && errand->is_on_loop)
        take_step(errand);
    bool has_sent = errand->frames && errand->call;
    if (has_sent)
        om_call_send_frames(errand->call, g_steal_pointer(&errand->frames));
    if (!errand->step || !errand->call)
        end(errand);
    else if (has_sent)
        wait_for_client(errand);
    else
        submit(errand);
}

static void resume(void *context)
{
    om_errand *errand = context;
    if (!errand->in_paused.data)
        return;
    unpause(errand);
    submit(errand);
}

static void abandon(void *context)
{
    om_errand *errand = context;
    errand->call = NULL;
    errand->is_abandoned = true;
    bool was_paused = errand->in_paused.data;
    if (was_paused)
        unpause(errand);
    if (was_paused || om_workers_withdraw(errand->workers, &errand->work))
        end(errand);
}

void om_errand_start(om_service *service, om_call *call, om_payload request,
                     const ProtobufCMessageDescriptor *type, om_pool pool, om_errand_step *step)
{
    if (service->queued[pool] >= service->settings.most_queued ||
        service->queued_bytes + request.size > MOST_QUEUED_BYTES) {
        om_call_finish(call, OM_RPC_RESOURCE_EXHAUSTED,
                       "the queue for calls of this kind is full; try again later");
        return;
    }
    om_errand *errand = g_new0(om_errand, 1);
    errand->work = (om_work){.run = run, .done = go_on};
    errand->service = service;
    errand->arena = om_arena_new();
    errand->deadline_seconds = om_call_deadline(call);
    errand->call = call;
    errand->type = type;
    errand->payload = request;
    errand->payload.bytes = g_memdup2(request.bytes, request.size);
    errand->first_pool = pool;
    errand->is_counted = true;
    errand->counted_bytes = request.size;
    service->queued[pool]++;
    service->queued_bytes += request.size;
    om_call_defer(call, (om_call_watcher){abandon, resume, errand});
    om_errand_then(errand, pool, step);
    submit(errand);
}

void om_errand_then(om_errand *errand, om_pool pool, om_errand_step *step)
{
    errand->pool = pool;
    errand->step = step;
}

void om_errand_then_on_loop(om_errand *errand, om_errand_step *step)
{
    errand->is_on_loop = true;
    errand->step = step;
}

void om_errand_send(om_errand *errand, const void *message)
{
    if (!errand->frames)
        errand->frames = g_byte_array_new();
    om_wire_pack(errand->frames, message);
}

void *om_errand_new_state(om_errand *errand, size_t size, void (*clear)(void *state))
{
    errand->free_state = clear;
    return errand->state = g_malloc0(size);
}

bool om_errand_is_cancelled(void *errand)
{
    return ((om_errand *)errand)->is_abandoned || ((om_errand *)errand)->service->is_hurried;
}
