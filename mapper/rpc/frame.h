/* gRPC's framing: each message follows a flag for compression and four bytes of length. */
#ifndef OM_RPC_FRAME_H
#define OM_RPC_FRAME_H

#include "base/vector.h"
#include "rpc/wire.h"

enum {
    OM_FRAME_PREFIX_BYTES = 5
};

/* With the prefix. */
size_t om_frame_size(const ProtobufCMessage *message);
void om_frame_write(uint8_t *to, const ProtobufCMessage *message);

/* A message as it arrives. Starts zeroed. It grows with the bytes, not with what they promise. */
typedef struct {
    uint8_t prefix[OM_FRAME_PREFIX_BYTES];
    int prefix_count;
    OM_VECTOR(uint8_t) body;
} om_frame;

typedef enum {
    OM_FRAME_PARTIAL,
    OM_FRAME_WHOLE,
    OM_FRAME_TOO_LARGE,
    OM_FRAME_BAD_FLAG,
} om_frame_state;

/* Takes bytes up to the end of the message, and moves `bytes` and `size` past them. */
om_frame_state om_frame_feed(om_frame *frame, const uint8_t **bytes, size_t *size,
                             size_t most_bytes);

/* What the prefix states, once it has arrived. */
size_t om_frame_length(const om_frame *frame);
bool om_frame_is_whole(const om_frame *frame);
om_payload om_frame_payload(const om_frame *frame, size_t most_bytes);

/* Frees it, and makes it ready for the next message. */
void om_frame_clear(om_frame *frame);

#endif
