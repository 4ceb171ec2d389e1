/* Inflates, checks and unpacks messages within their limits, and packs them. */
#include "rpc/wire.h"

#define ZLIB_CONST
#include <zlib.h>

#include "rpc/arena.h"
#include "rpc/frame.h"
#include "rpc/limits.h"
#include "rpc/scan.h"

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    INFLATE_STEP_BYTES = 64 << 10,
    LEAST_BUDGET_BYTES = 4 << 10, /* a message's struct may be larger than a tiny limit allows */
};

typedef struct {
    om_arena *arena;
    size_t left;
    bool is_spent;
} budget;

static void *spend(void *context, size_t size)
{
    budget *funds = context;
    funds->is_spent |= om_arena_rounded(size) > funds->left;
    if (funds->is_spent)
        return NULL;
    funds->left -= om_arena_rounded(size);
    return om_arena_take(funds->arena, size);
}

static void leave_to_arena(void *context, void *piece)
{
    (void)context, (void)piece;
}

static void *unpack_plain(om_arena *arena, const ProtobufCMessageDescriptor *type,
                          om_payload payload, om_error *error)
{
    if (payload.size > payload.most_bytes) {
        om_fail(error, OM_ERROR_LIMIT, "the message is larger than the limit of %zu bytes%s",
                payload.most_bytes, payload.is_gzipped ? " once it is inflated" : "");
        return NULL;
    }
    if (!om_scan_message(type, payload.bytes, payload.size, error))
        return NULL;
    size_t most = MIN(payload.most_bytes, G_MAXINT) * OM_RPC_UNPACK_FACTOR + LEAST_BUDGET_BYTES;
    budget funds = {.arena = arena, .left = most};
    ProtobufCAllocator allocator = {spend, leave_to_arena, &funds};
    void *message = protobuf_c_message_unpack(type, &allocator, payload.size, payload.bytes);
    if (funds.is_spent)
        om_fail(error, OM_ERROR_LIMIT,
                "the message has too many parts: it unpacks to more than the limit of %zu bytes",
                most);
    else if (!message)
        om_fail(error, OM_ERROR_INPUT, "%s: the message is malformed", type->short_name);
    return funds.is_spent ? NULL : message;
}

/* Stops soon after the limit, which is for the caller to report. */
static bool gunzip(om_payload payload, GByteArray *plain)
{
    z_stream stream = {.next_in = payload.bytes, .avail_in = (uInt)payload.size};
    int state = inflateInit2(&stream, GZIP_WINDOW_BITS);
    while (state == Z_OK && plain->len <= payload.most_bytes) {
        g_byte_array_set_size(plain, plain->len + INFLATE_STEP_BYTES);
        stream.next_out = plain->data + plain->len - INFLATE_STEP_BYTES;
        stream.avail_out = INFLATE_STEP_BYTES;
        state = inflate(&stream, Z_NO_FLUSH);
        g_byte_array_set_size(plain, plain->len - stream.avail_out);
        if (state == Z_STREAM_END && stream.avail_in > 0)
            state = inflateReset(&stream); /* gzip may have several members */
    }
    inflateEnd(&stream);
    return state == Z_OK || state == Z_STREAM_END;
}

void *om_wire_unpack(om_arena *arena, const ProtobufCMessageDescriptor *type, om_payload payload,
                     om_error *error)
{
    if (!payload.is_gzipped)
        return unpack_plain(arena, type, payload, error);
    g_autoptr(GByteArray) plain = g_byte_array_new();
    if (!gunzip(payload, plain)) {
        om_fail(error, OM_ERROR_INPUT, "%s: the message is not valid gzip", type->short_name);
        return NULL;
    }
    payload.bytes = plain->data;
    payload.size = plain->len;
    return unpack_plain(arena, type, payload, error);
}

void om_wire_pack(GByteArray *frames, const ProtobufCMessage *message)
{
    guint start = frames->len;
    g_byte_array_set_size(frames, start + (guint)om_frame_size(message));
    om_frame_write(frames->data + start, message);
}
