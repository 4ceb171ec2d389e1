/* The names of statuses, and the failures that they stand for. */
#include "rpc/status.h"

const char *om_rpc_code_name(om_rpc_code code)
{
    static const char *const names[OM_RPC_CODE_COUNT] = {"OK",
                                                         "CANCELLED",
                                                         "UNKNOWN",
                                                         "INVALID_ARGUMENT",
                                                         "DEADLINE_EXCEEDED",
                                                         "NOT_FOUND",
                                                         "ALREADY_EXISTS",
                                                         "PERMISSION_DENIED",
                                                         "RESOURCE_EXHAUSTED",
                                                         "FAILED_PRECONDITION",
                                                         "ABORTED",
                                                         "OUT_OF_RANGE",
                                                         "UNIMPLEMENTED",
                                                         "INTERNAL",
                                                         "UNAVAILABLE",
                                                         "DATA_LOSS",
                                                         "UNAUTHENTICATED"};
    return names[(unsigned)code < OM_RPC_CODE_COUNT ? code : OM_RPC_UNKNOWN];
}

/* Read in both directions; the first match counts. */
static const struct {
    om_error_code failure;
    om_rpc_code status;
} pairs[] = {
    {OM_OK, OM_RPC_OK},
    {OM_ERROR_INPUT, OM_RPC_INVALID_ARGUMENT},
    {OM_ERROR_SETTINGS, OM_RPC_INVALID_ARGUMENT},
    {OM_ERROR_UNKNOWN_NAME, OM_RPC_NOT_FOUND},
    {OM_ERROR_CONFLICT, OM_RPC_ALREADY_EXISTS},
    {OM_ERROR_LIMIT, OM_RPC_RESOURCE_EXHAUSTED},
    {OM_ERROR_SYSTEM, OM_RPC_UNAVAILABLE},
    {OM_ERROR_INTERNAL, OM_RPC_INTERNAL},
};

om_rpc_code om_rpc_code_of(om_error_code code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i].failure == code)
            return pairs[i].status;
    return OM_RPC_UNKNOWN;
}

om_error_code om_rpc_error_code(om_rpc_code code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i].status == code)
            return pairs[i].failure;
    return OM_ERROR_SYSTEM;
}
