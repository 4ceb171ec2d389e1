/* Reads a request's headers, and refuses it by them before any of its body is kept. */
#include "rpc/metadata.h"
#include "rpc/serving.h"

enum {
    HEADER_OVERHEAD_BYTES = 32, /* as HTTP/2 counts a header list */
    MOST_QUOTED_BYTES = 200,
};

static void find_method(om_call *call, const char *path)
{
    static const om_builtin *const builtins[] = {&om_health_check, &om_health_watch,
                                                 &om_reflection_v1, &om_reflection_v1alpha};
    const om_server_settings *settings = &call->connection->server->settings;
    for (int i = 0; i < settings->method_count; i++)
        if (strcmp(path, settings->methods[i].path) == 0) {
            call->method = &settings->methods[i];
            return;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (strcmp(path, builtins[i]->method.path) == 0) {
            call->builtin = builtins[i];
            call->method = &builtins[i]->method;
            return;
        }
    /* nghttp2 lets no second path through. */
    call->heading.unknown_path = g_strndup(path, MOST_QUOTED_BYTES);
}

static void read_timeout(om_call *call, const char *text)
{
    double seconds = 0;
    if (om_metadata_read_timeout(text, &seconds))
        call->deadline = call->began_at + seconds;
    else
        call->heading.has_bad_timeout = true;
}

void om_heading_read(om_call *call, const char *name, const char *value)
{
    om_heading *heading = &call->heading;
    heading->bytes += strlen(name) + strlen(value) + HEADER_OVERHEAD_BYTES;
    if (strcmp(name, ":path") == 0) {
        find_method(call, value);
    } else if (strcmp(name, ":method") == 0) {
        heading->is_post = strcmp(value, "POST") == 0;
    } else if (strcmp(name, "content-type") == 0) {
        heading->is_grpc = om_metadata_is_grpc(value);
    } else if (strcmp(name, "authorization") == 0) {
        heading->is_admitted = om_gate_admits(call->connection->server->settings.gate, value);
    } else if (strcmp(name, "grpc-timeout") == 0) {
        read_timeout(call, value);
    } else if (strcmp(name, "grpc-encoding") == 0) {
        heading->is_gzip = strcmp(value, "gzip") == 0;
        heading->has_bad_encoding = !heading->is_gzip && strcmp(value, "identity") != 0;
    }
}

void om_heading_judge(om_call *call)
{
    const om_heading *heading = &call->heading;
    bool is_public = call->builtin && call->builtin->is_public;
    if (heading->bytes > OM_RPC_MOST_HEADER_BYTES)
        om_call_fail(call, OM_RPC_RESOURCE_EXHAUSTED,
                     "the headers are larger than the limit of %d bytes", OM_RPC_MOST_HEADER_BYTES);
    else if (!heading->is_post)
        om_call_refuse(call, "405", OM_RPC_INTERNAL, "this port serves gRPC, which uses POST");
    else if (!heading->is_grpc)
        om_call_refuse(call, "415", OM_RPC_INVALID_ARGUMENT,
                       "content-type: it must be " OM_METADATA_CONTENT_TYPE);
    else if (!heading->is_admitted && !is_public)
        om_call_finish(call, OM_RPC_UNAUTHENTICATED,
                       "authorization: the bearer token is missing or wrong");
    else if (!call->method)
        om_call_fail(call, OM_RPC_UNIMPLEMENTED, "there is no method %s", heading->unknown_path);
    else if (heading->has_bad_encoding)
        om_call_finish(call, OM_RPC_UNIMPLEMENTED, "grpc-encoding: it must be gzip or identity");
    else if (heading->has_bad_timeout)
        om_call_finish(call, OM_RPC_INTERNAL,
                       "grpc-timeout: it must be up to 8 digits and a unit, such as 250m");
    else if (call->connection->server->is_draining && !is_public)
        om_call_dismiss(call);
    else
        call->is_accepted = true;
}
