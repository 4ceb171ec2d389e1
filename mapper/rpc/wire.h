/* Messages to and from bytes, with the checks that protobuf-c leaves out. Any thread may call
 * these. */
#ifndef OM_RPC_WIRE_H
#define OM_RPC_WIRE_H

#include <protobuf-c/protobuf-c.h>

#include "base/error.h"

/* One message as it arrived. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_gzipped;
    size_t most_bytes; /* once it is inflated */
} om_payload;

/* Memory for messages, all freed at once. */
typedef struct om_arena om_arena;

om_arena *om_arena_new(void);
void om_arena_free(om_arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_arena, om_arena_free)

/* Frees everything in it, but keeps a small block, so that small messages cost no allocation. */
void om_arena_reset(om_arena *arena);

/* Zeroed. */
void *om_arena_allocate(om_arena *arena, size_t count, size_t size);
char *om_arena_copy_text(om_arena *arena, const char *text);

/* A message with every field at its default. */
void *om_arena_message(om_arena *arena, const ProtobufCMessageDescriptor *type);

/* Returns NULL with OM_ERROR_LIMIT if the message is too large once inflated or unpacked, and with
 * OM_ERROR_INPUT if it is malformed, a text is not UTF-8 or holds a NUL, or an enum has no such
 * value. Those messages name the field, as in "jobs[3].app: ...". */
void *om_wire_unpack(om_arena *arena, const ProtobufCMessageDescriptor *type, om_payload payload,
                     om_error *error);

/* Appends the message with gRPC's five-byte prefix. */
void om_wire_pack(GByteArray *frames, const ProtobufCMessage *message);

#endif
