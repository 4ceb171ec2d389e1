/* How a gRPC call ends. */
#ifndef OM_RPC_STATUS_H
#define OM_RPC_STATUS_H

#include "base/error.h"

typedef enum {
    OM_RPC_OK,
    OM_RPC_CANCELLED,
    OM_RPC_UNKNOWN,
    OM_RPC_INVALID_ARGUMENT,
    OM_RPC_DEADLINE_EXCEEDED,
    OM_RPC_NOT_FOUND,
    OM_RPC_ALREADY_EXISTS,
    OM_RPC_PERMISSION_DENIED,
    OM_RPC_RESOURCE_EXHAUSTED,
    OM_RPC_FAILED_PRECONDITION,
    OM_RPC_ABORTED,
    OM_RPC_OUT_OF_RANGE,
    OM_RPC_UNIMPLEMENTED,
    OM_RPC_INTERNAL,
    OM_RPC_UNAVAILABLE,
    OM_RPC_DATA_LOSS,
    OM_RPC_UNAUTHENTICATED,
    OM_RPC_CODE_COUNT
} om_rpc_code;

/* Such as "INVALID_ARGUMENT". */
const char *om_rpc_code_name(om_rpc_code code);

/* The status that a failure travels as, and the failure that a status stands for. */
om_rpc_code om_rpc_code_of(om_error_code code);
om_error_code om_rpc_error_code(om_rpc_code code);

#endif
