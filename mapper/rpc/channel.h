/* A blocking gRPC connection to one server, for one call at a time. */
#ifndef OM_RPC_CHANNEL_H
#define OM_RPC_CHANNEL_H

#include <oppmap/access.h>

#include "rpc/wire.h"

typedef struct om_channel om_channel;

/* Connects at the first call, and again at the next one whenever the connection has been lost. It
 * uses TLS if the address is not loopback, or `access` names a certificate or an authority. */
om_channel *om_channel_new(const char *address, const om_access *access, om_error *error);

/* Takes NULL. */
void om_channel_free(om_channel *channel);

typedef struct {
    const char *path; /* such as "/oppmap.v1.Mapper/Plan" */
    const ProtobufCMessage *request;
    double timeout_seconds; /* INFINITY for none */
    /* Gets each message of the reply. False, after filling `error`, cancels the call. */
    bool (*receive)(om_payload reply, void *context, om_error *error);
    void *context;
} om_exchange;

/* False unless the call ends with OK. The server's own message then fills `error` as it stands;
 * a fault of the connection names the address. */
bool om_channel_call(om_channel *channel, const om_exchange *exchange, om_error *error);

#endif
