/* The checks that protobuf-c leaves out. They read the bytes, since a NUL in a text cannot be seen
 * once it is unpacked. */
#ifndef OM_RPC_SCAN_H
#define OM_RPC_SCAN_H

#include "rpc/wire.h"

/* Fails with OM_ERROR_INPUT, naming the field. */
bool om_scan_message(const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size,
                     om_error *error);

#endif
