/* What the client's files share. */
#ifndef OM_SERVICE_CLIENT_CALL_H
#define OM_SERVICE_CLIENT_CALL_H

#include <oppmap/client.h>

#include "rpc/wire.h"

/* Takes each message of a reply. */
typedef struct {
    om_client *client;
    const ProtobufCMessageDescriptor *type;
    void (*take)(om_client *client, const void *page, void *result);
    void *result;
} om_receiver;

/* `seconds` is how long the service may work on it. */
bool om_client_call(const char *path, const void *request, double seconds, om_receiver state,
                    om_error *error);

#endif
