/* The service as a process: its signals, and how it stops. */
#include <signal.h>
#include <sys/resource.h>

#include "service/state.h"

/* Within the 30 s that Kubernetes, and the 90 s that systemd, wait before they kill. */
static const struct timeval TIME_TO_HURRY = {.tv_sec = 10};
static const struct timeval TIME_TO_GIVE_UP = {.tv_sec = 25};

typedef struct {
    om_service *service;
    struct event *hurry;
} process;

static void stop(void *loop)
{
    event_base_loopbreak(loop);
}

static void hurry(evutil_socket_t none, short events, void *context)
{
    (void)none;
    (void)events;
    ((process *)context)->service->is_hurried = true;
}

static void drain(evutil_socket_t signal, short events, void *context)
{
    (void)events;
    process *self = context;
    om_service *service = self->service;
    if (service->is_draining) {
        stop(service->loop);
        return;
    }
    om_log_info(&service->log, "%s: finishing the calls in flight",
                signal == SIGTERM ? "SIGTERM" : "SIGINT");
    service->is_draining = true;
    event_add(self->hurry, &TIME_TO_HURRY);
    event_base_loopexit(service->loop, &TIME_TO_GIVE_UP);
    om_server_drain(service->server, stop, service->loop);
}

static void prepare_process(void)
{
    /* Each is then an error of the write that met it. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

bool om_service_run(const om_service_settings *settings, om_error *error)
{
    prepare_process();
    struct event_base *loop = event_base_new();
    if (!loop)
        return om_fail(error, OM_ERROR_SYSTEM, "cannot start the event loop");
    process self = {om_service_new(loop, settings, error), NULL};
    bool has_started = self.service;
    if (has_started) {
        om_log log = self.service->log;
        struct event *events[] = {evsignal_new(loop, SIGTERM, drain, &self),
                                  evsignal_new(loop, SIGINT, drain, &self),
                                  self.hurry = evtimer_new(loop, hurry, &self)};
        event_add(events[0], NULL);
        event_add(events[1], NULL);
        if (self.service->web)
            om_log_info(&log, "serving HTTP on %s", om_web_address(self.service->web));
        om_log_info(&log, "serving gRPC on %s", om_server_address(self.service->server));
        event_base_dispatch(loop);
        om_service_free(self.service);
        for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
            event_free(events[i]);
        om_log_info(&log, "stopped");
    }
    event_base_free(loop);
    return has_started;
}
