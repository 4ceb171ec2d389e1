/* grpc.health.v1. The server as a whole and its one service are serving until it drains. */
#include "grpc/health/v1/health.pb-c.h"
#include "oppmap/v1/mapper.pb-c.h"
#include "rpc/serving.h"

#define STATUS(name) GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__##name

typedef Grpc__Health__V1__HealthCheckResponse__ServingStatus serving_status;

static void send_status(om_call *call, serving_status status)
{
    Grpc__Health__V1__HealthCheckResponse reply = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    reply.status = status;
    om_call_send(call, &reply.base);
}

/* False if it ended the call. */
static bool look_up(om_call *call, om_payload payload, const om_server *server,
                    serving_status *status)
{
    const Grpc__Health__V1__HealthCheckRequest *request =
        om_request_unpack(call, &grpc__health__v1__health_check_request__descriptor, payload);
    if (!request)
        return false;
    if (*request->service && strcmp(request->service, oppmap__v1__mapper__descriptor.name) != 0)
        *status = STATUS(SERVICE_UNKNOWN);
    else
        *status = server->is_draining ? STATUS(NOT_SERVING) : STATUS(SERVING);
    return true;
}

static void check(om_call *call, om_payload payload, void *server)
{
    serving_status status;
    if (!look_up(call, payload, server, &status))
        return;
    if (status == STATUS(SERVICE_UNKNOWN)) {
        om_call_fail(call, OM_RPC_NOT_FOUND, "service: it must be empty or %s",
                     oppmap__v1__mapper__descriptor.name);
        return;
    }
    send_status(call, status);
    om_call_finish(call, OM_RPC_OK, NULL);
}

static void watch(om_call *call, om_payload payload, void *server)
{
    serving_status status;
    if (!look_up(call, payload, server, &status))
        return;
    send_status(call, status);
    om_call_defer(call, (om_call_watcher){0});
}

static void end_watch(om_call *call)
{
    send_status(call, STATUS(NOT_SERVING));
}

const om_builtin om_health_check = {
    .method = {"/grpc.health.v1.Health/Check", OM_RPC_MOST_BUILTIN_BYTES, check, NULL},
    .is_public = true,
};

const om_builtin om_health_watch = {
    .method = {"/grpc.health.v1.Health/Watch", OM_RPC_MOST_BUILTIN_BYTES, watch, NULL},
    .is_public = true,
    .bid_farewell = end_watch,
};
