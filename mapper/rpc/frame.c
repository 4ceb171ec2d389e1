/* Writes and reassembles length-prefixed messages. */
#include "rpc/frame.h"

size_t om_frame_size(const ProtobufCMessage *message)
{
    return OM_FRAME_PREFIX_BYTES + protobuf_c_message_get_packed_size(message);
}

void om_frame_write(uint8_t *to, const ProtobufCMessage *message)
{
    size_t size = protobuf_c_message_pack(message, to + OM_FRAME_PREFIX_BYTES);
    uint32_t length = GUINT32_TO_BE(size);
    to[0] = 0;
    memcpy(to + 1, &length, sizeof length);
}

size_t om_frame_length(const om_frame *frame)
{
    uint32_t length = 0;
    memcpy(&length, frame->prefix + 1, sizeof length);
    return GUINT32_FROM_BE(length);
}

bool om_frame_is_whole(const om_frame *frame)
{
    return frame->prefix_count == OM_FRAME_PREFIX_BYTES &&
           (size_t)frame->body.count == om_frame_length(frame);
}

om_frame_state om_frame_feed(om_frame *frame, const uint8_t **bytes, size_t *size,
                             size_t most_bytes)
{
    for (; frame->prefix_count < OM_FRAME_PREFIX_BYTES; --*size) {
        if (*size == 0)
            return OM_FRAME_PARTIAL;
        frame->prefix[frame->prefix_count++] = *(*bytes)++;
    }
    if (frame->prefix[0] > 1)
        return OM_FRAME_BAD_FLAG;
    if (om_frame_length(frame) > MIN(most_bytes, G_MAXINT))
        return OM_FRAME_TOO_LARGE;
    int taken = (int)MIN(*size, om_frame_length(frame) - frame->body.count);
    memcpy(om_vector_extend(frame->body, taken), *bytes, taken);
    *bytes += taken;
    *size -= taken;
    return om_frame_is_whole(frame) ? OM_FRAME_WHOLE : OM_FRAME_PARTIAL;
}

om_payload om_frame_payload(const om_frame *frame, size_t most_bytes)
{
    return (om_payload){frame->body.at, frame->body.count, frame->prefix[0] == 1, most_bytes};
}

void om_frame_clear(om_frame *frame)
{
    g_free(frame->body.at);
    *frame = (om_frame){0};
}
