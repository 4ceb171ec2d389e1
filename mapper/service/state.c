/* Putting a service together, and taking it apart. */
#include "service/state.h"

#include <errno.h>

#include "service/calls.h"
#include "service/metrics.h"
#include "service/pricing.h"
#include "service/routes.h"

static const struct timeval TICK = {.tv_usec = 50000};
static const double BUSY_CALLS_PER_TICK = 50;
static const double SECONDS_PER_DAY = 86400;

om_service_settings om_service_default_settings(void)
{
    return (om_service_settings){.address = "127.0.0.1:7470",
                                 .half_life_days = INFINITY,
                                 .placer = om_placer_default_settings(),
                                 .most_queued = 64,
                                 .most_connections = 10000,
                                 .idle_seconds = 600,
                                 .log = stderr};
}

static bool check_settings(const om_service_settings *settings, om_error *error)
{
    const char *fault = NULL;
    if (!(settings->half_life_days > 0))
        fault = "the half-life must be more than 0 days";
    else if (settings->most_queued < 1 || settings->most_connections < 1)
        fault = "the limits on the queue and on connections must be 1 or more";
    else if (!(settings->idle_seconds > 0))
        fault = "the idle timeout must be more than 0 seconds";
    return fault ? om_fail(error, OM_ERROR_SETTINGS, "%s", fault)
                 : om_placer_check_settings(&settings->placer, error);
}

static void note_call(int method, om_rpc_code code, const char *message, double seconds,
                      void *context)
{
    om_service *service = context;
    if (method >= 0)
        om_metrics_count_call(service->metrics, method, code, seconds);
    if (code != OM_RPC_OK && (method >= 0 || code == OM_RPC_UNAUTHENTICATED))
        om_log_warning(&service->log, "%s: %s: %s", method >= 0 ? om_calls_name(method) : "a call",
                       om_rpc_code_name(code), message);
}

static bool listen_on_ports(om_service *service, om_error *error)
{
    const om_service_settings *settings = &service->settings;
    service->gate = om_gate_new(&settings->access, error);
    if (!service->gate)
        return false;
    om_server_settings server = {.address = settings->address,
                                 .gate = service->gate,
                                 .most_connections = settings->most_connections,
                                 .idle_seconds = settings->idle_seconds,
                                 .methods = om_calls_bind(service),
                                 .method_count = om_calls_count(),
                                 .on_end = note_call,
                                 .context = service};
    service->server = om_server_new(service->loop, &server, error);
    return service->server &&
           (!settings->http_address ||
            (service->web = om_web_new(service->loop, settings->http_address, service->gate,
                                       om_service_routes, service, error)));
}

static bool open_database(om_service *service, om_error *error)
{
    const om_service_settings *settings = &service->settings;
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "oppmap", NULL);
    g_autofree char *usual = g_build_filename(folder, "profiles.db", NULL);
    if (!settings->database && g_mkdir_with_parents(folder, 0700) != 0)
        return om_fail(error, OM_ERROR_SYSTEM, "%s: %s", folder, g_strerror(errno));
    const char *path = settings->database ? settings->database : usual;
    double half_life =
        isinf(settings->half_life_days) ? 0 : settings->half_life_days * SECONDS_PER_DAY;
    service->store = om_store_open(path, half_life, error);
    g_autoptr(om_model) model = service->store ? om_store_model(service->store, error) : NULL;
    if (!model)
        return false;
    service->placer = om_placer_new(&settings->placer, model);
    om_placer_advance(service->placer, om_clock_seconds());
    om_store_outcome opened = {.added = om_store_lock(service->store)->records.count,
                               .model = g_steal_pointer(&model)};
    om_store_unlock(service->store);
    om_pricing_follow(service->pricing, &opened);
    om_log_info(&service->log, "opened %s, with %d observations", path, service->observations);
    return true;
}

static bool start_workers(om_service *service, om_error *error)
{
    for (om_pool pool = 0; pool < OM_POOL_COUNT; pool++) {
        /* With two or more, a short plan gets past a long one. */
        int threads = pool == OM_SOLVERS || pool == OM_IDLE_SOLVERS
                          ? CLAMP((int)g_get_num_processors() - 1, 2, 8)
                          : 1;
        service->pools[pool] =
            om_workers_new(service->loop, threads,
                           pool == OM_IDLE_SOLVERS ? OM_ONLY_IF_IDLE : OM_LOW_PRIORITY, error);
        if (!service->pools[pool])
            return false;
    }
    return true;
}

static void tick(evutil_socket_t none, short events, void *context)
{
    (void)none;
    (void)events;
    om_service *service = context;
    int silent = om_placer_get_totals(service->placer).nodes_silent;
    om_placer_advance(service->placer, om_clock_seconds());
    if (silent > service->silent_nodes)
        om_log_warning(&service->log, "%d nodes have fallen silent, which makes %d",
                       silent - service->silent_nodes, silent);
    service->silent_nodes = silent;
    double calls = om_metrics_call_count(service->metrics);
    service->is_busy = calls - service->calls_at_tick >= BUSY_CALLS_PER_TICK;
    service->calls_at_tick = calls;
    om_pricing_poll(service->pricing);
    om_log_catch_up(&service->log);
}

om_service *om_service_new(struct event_base *loop, const om_service_settings *settings,
                           om_error *error)
{
    if (!check_settings(settings, error))
        return NULL;
    om_service *service = g_new0(om_service, 1);
    service->settings = *settings;
    service->log.stream = settings->log;
    service->epoch = (guint64)g_random_int() << 32 | g_random_int() | 1;
    service->started_seconds = om_clock_seconds();
    service->loop = loop;
    service->arena = om_arena_new();
    service->metrics = om_metrics_new();
    service->pricing = om_pricing_new(service);
    service->tick = event_new(loop, -1, EV_PERSIST, tick, service);
    /* The ports come first, so that a start which is refused leaves the database alone. */
    if (!listen_on_ports(service, error) || !open_database(service, error) ||
        (settings->folder && !om_service_load(service, error)) || !start_workers(service, error)) {
        om_service_free(service);
        return NULL;
    }
    event_add(service->tick, &TICK);
    om_pricing_poll(service->pricing);
    return service;
}

void om_service_free(om_service *service)
{
    if (!service)
        return;
    service->is_hurried = true;
    event_free(service->tick);
    om_server_free(service->server);
    for (om_pool pool = 0; pool < OM_POOL_COUNT; pool++)
        om_workers_free(service->pools[pool]);
    om_web_free(service->web);
    om_gate_free(service->gate);
    om_placer_free(service->placer);
    om_store_close(service->store);
    om_arena_free(service->arena);
    om_keys_clear(&service->report_ids[0]);
    om_keys_clear(&service->report_ids[1]);
    g_free(service->calls);
    g_free(service->pricing);
    g_free(service->metrics);
    g_free(service);
}
