/* The descriptors of the served schemas, by the names that reflection asks for. */
#ifndef OM_RPC_SCHEMA_H
#define OM_RPC_SCHEMA_H

#include "rpc/wire.h"

typedef struct {
    om_arena *arena;
    GHashTable *files, *symbols; /* to a packed FileDescriptorProto, as ProtobufCBinaryData */
    GPtrArray *services;         /* their full names */
} om_schema_index;

om_schema_index *om_schema_index_new(void);
void om_schema_index_free(om_schema_index *index);

#endif
