/* Where each call is answered, and how large its request may be. */
#include "service/calls.h"

#include <oppmap/limits.h>

#include "service/pricing.h"

enum {
    /* These are unpacked on the loop, where others wait meanwhile. */
    QUICK_BYTES = 4 << 20,
    FILTER_BYTES = 4 << 10
};

typedef struct {
    const char *name;
    size_t most_bytes;
    om_answer_fn *answer;
    om_errand_step *step;
    om_pool pool;
} route;

static const route ROUTES[] = {
    {"Assign", QUICK_BYTES, .answer = om_answer_assign},
    {"Place", QUICK_BYTES, .answer = om_answer_place},
    {"ReportTasks", QUICK_BYTES, .answer = om_answer_report_tasks},
    {"ReportJobs", QUICK_BYTES, .answer = om_answer_report_jobs},
    {"ReportNodes", QUICK_BYTES, .answer = om_answer_report_nodes},
    {"ReportMachines", QUICK_BYTES, .step = om_step_report_machines, .pool = OM_WRITERS},
    {"IngestObservations", OM_MAX_REQUEST_BYTES, .step = om_step_ingest, .pool = OM_WRITERS},
    {"DeleteObservations", FILTER_BYTES, .step = om_step_delete, .pool = OM_WRITERS},
    {"ListProfiles", FILTER_BYTES, .step = om_step_list_profiles, .pool = OM_READERS},
    {"ExportObservations", FILTER_BYTES, .step = om_step_export, .pool = OM_READERS},
    {"Rank", QUICK_BYTES, .step = om_step_rank, .pool = OM_READERS},
    {"Plan", OM_MAX_REQUEST_BYTES, .step = om_step_plan, .pool = OM_SOLVERS},
};

enum {
    ROUTE_COUNT = G_N_ELEMENTS(ROUTES)
};

typedef struct {
    om_service *service;
    const route *route;
    const ProtobufCMethodDescriptor *types;
    char path[64];
} binding;

struct om_calls {
    om_method methods[ROUTE_COUNT];
    binding bindings[ROUTE_COUNT];
};

const char *om_calls_name(int method)
{
    return ROUTES[method].name;
}

int om_calls_count(void)
{
    return ROUTE_COUNT;
}

static void answer_at_once(om_call *call, om_payload payload, void *context)
{
    const binding *bound = context;
    om_service *service = bound->service;
    om_error error;
    om_placer_advance(service->placer, om_clock_seconds());
    const void *request = om_wire_unpack(service->arena, bound->types->input, payload, &error);
    void *reply = om_arena_message(service->arena, bound->types->output);
    if (request && bound->route->answer(service, request, reply, &error)) {
        om_call_send(call, reply);
        om_call_finish(call, OM_RPC_OK, NULL);
    } else {
        om_call_finish(call, om_rpc_code_of(error.code), error.message);
    }
    om_arena_reset(service->arena);
    om_pricing_poll(service->pricing);
}

static void answer_later(om_call *call, om_payload payload, void *context)
{
    const binding *bound = context;
    om_errand_start(bound->service, call, payload, bound->types->input, bound->route->pool,
                    bound->route->step);
}

const om_method *om_calls_bind(om_service *service)
{
    const ProtobufCServiceDescriptor *mapper = &oppmap__v1__mapper__descriptor;
    om_calls *calls = service->calls = g_new(om_calls, 1);
    for (int i = 0; i < ROUTE_COUNT; i++) {
        binding *bound = &calls->bindings[i];
        *bound =
            (binding){service, &ROUTES[i],
                      protobuf_c_service_descriptor_get_method_by_name(mapper, ROUTES[i].name), ""};
        g_snprintf(bound->path, sizeof bound->path, "/%s/%s", mapper->name, ROUTES[i].name);
        calls->methods[i] = (om_method){bound->path, ROUTES[i].most_bytes,
                                        ROUTES[i].answer ? answer_at_once : answer_later, bound};
    }
    return calls->methods;
}
