/* Server reflection. Its two versions differ only in name. */
#include "grpc/reflection/v1/reflection.pb-c.h"
#include "rpc/serving.h"

#define ASKS(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_##name
#define GIVES(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_##name
#define NEW(server, name)                                                                          \
    om_arena_message((server)->arena, &grpc__reflection__v1__##name##__descriptor)

typedef Grpc__Reflection__V1__ServerReflectionRequest question;
typedef Grpc__Reflection__V1__ServerReflectionResponse answer;

static void give_error(om_server *server, answer *reply, om_rpc_code code, const char *message)
{
    reply->message_response_case = GIVES(ERROR_RESPONSE);
    reply->error_response = NEW(server, error_response);
    reply->error_response->error_code = (int32_t)code;
    reply->error_response->error_message = om_arena_copy_text(server->arena, message);
}

/* NULL, having given an error, if the table lacks the name. */
static ProtobufCBinaryData *find(om_server *server, answer *reply, GHashTable *table,
                                 const char *name)
{
    ProtobufCBinaryData *file = g_hash_table_lookup(table, name);
    if (!file) {
        g_autofree char *message = g_strdup_printf("the schemas have no '%s'", name);
        give_error(server, reply, OM_RPC_NOT_FOUND, message);
    }
    return file;
}

static void give_file(om_server *server, answer *reply, GHashTable *table, const char *name)
{
    ProtobufCBinaryData *file = find(server, reply, table, name);
    if (!file)
        return;
    reply->message_response_case = GIVES(FILE_DESCRIPTOR_RESPONSE);
    reply->file_descriptor_response = NEW(server, file_descriptor_response);
    reply->file_descriptor_response->n_file_descriptor_proto = 1;
    reply->file_descriptor_response->file_descriptor_proto = file;
}

static void give_no_extensions(om_server *server, answer *reply, char *type)
{
    if (!find(server, reply, server->schema->symbols, type))
        return;
    reply->message_response_case = GIVES(ALL_EXTENSION_NUMBERS_RESPONSE);
    reply->all_extension_numbers_response = NEW(server, extension_number_response);
    reply->all_extension_numbers_response->base_type_name = type;
}

static void give_services(om_server *server, answer *reply)
{
    const GPtrArray *names = server->schema->services;
    Grpc__Reflection__V1__ListServiceResponse *list = NEW(server, list_service_response);
    list->n_service = names->len;
    list->service = om_arena_allocate(server->arena, names->len, sizeof(void *));
    for (guint i = 0; i < names->len; i++) {
        list->service[i] = NEW(server, service_response);
        list->service[i]->name = names->pdata[i];
    }
    reply->message_response_case = GIVES(LIST_SERVICES_RESPONSE);
    reply->list_services_response = list;
}

static void reflect(om_call *call, om_payload payload, void *context)
{
    om_server *server = context;
    question *request = om_request_unpack(
        call, &grpc__reflection__v1__server_reflection_request__descriptor, payload);
    if (!request)
        return;
    answer *reply = NEW(server, server_reflection_response);
    reply->valid_host = request->host;
    reply->original_request = request;
    switch (request->message_request_case) {
    case ASKS(FILE_BY_FILENAME):
        give_file(server, reply, server->schema->files, request->file_by_filename);
        break;
    case ASKS(FILE_CONTAINING_SYMBOL):
        give_file(server, reply, server->schema->symbols, request->file_containing_symbol);
        break;
    case ASKS(FILE_CONTAINING_EXTENSION):
        give_error(server, reply, OM_RPC_NOT_FOUND, "the schemas have no extensions");
        break;
    case ASKS(ALL_EXTENSION_NUMBERS_OF_TYPE):
        give_no_extensions(server, reply, request->all_extension_numbers_of_type);
        break;
    case ASKS(LIST_SERVICES):
        give_services(server, reply);
        break;
    default:
        give_error(server, reply, OM_RPC_INVALID_ARGUMENT, "message_request: it is not set");
    }
    om_call_send(call, &reply->base);
}

const om_builtin om_reflection_v1 = {
    .method = {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
               OM_RPC_MOST_BUILTIN_BYTES, reflect, NULL},
    .takes_stream = true,
};

const om_builtin om_reflection_v1alpha = {
    .method = {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
               OM_RPC_MOST_BUILTIN_BYTES, reflect, NULL},
    .takes_stream = true,
};
