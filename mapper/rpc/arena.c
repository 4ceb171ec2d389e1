/* Memory that is handed out from blocks, aligned for any field of a message. */
#include "rpc/arena.h"

#include "base/vector.h"

enum {
    FIRST_BYTES = 16 << 10,
    BLOCK_BYTES = 64 << 10,
    OWN_BLOCK_BYTES = BLOCK_BYTES / 8, /* so that little of a shared block is left unused */
};

struct om_arena {
    char *next;
    size_t left;
    OM_VECTOR(void *) blocks;
    _Alignas(double) char first[FIRST_BYTES];
};

om_arena *om_arena_new(void)
{
    om_arena *arena = g_new(om_arena, 1);
    memset(&arena->blocks, 0, sizeof arena->blocks);
    om_arena_reset(arena);
    return arena;
}

void om_arena_free(om_arena *arena)
{
    if (!arena)
        return;
    om_arena_reset(arena);
    g_free(arena->blocks.at);
    g_free(arena);
}

void om_arena_reset(om_arena *arena)
{
    while (arena->blocks.count > 0)
        g_free(arena->blocks.at[--arena->blocks.count]);
    arena->next = arena->first;
    arena->left = sizeof arena->first;
}

static void *keep(om_arena *arena, void *block)
{
    om_vector_push(arena->blocks, block);
    return block;
}

void *om_arena_take(om_arena *arena, size_t size)
{
    if (size > OWN_BLOCK_BYTES)
        return keep(arena, g_malloc(size));
    size = om_arena_rounded(size);
    if (size > arena->left) {
        arena->next = keep(arena, g_malloc(BLOCK_BYTES));
        arena->left = BLOCK_BYTES;
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *om_arena_allocate(om_arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (!g_size_checked_mul(&bytes, count, size) || bytes > OWN_BLOCK_BYTES)
        return keep(arena, g_malloc0_n(count, size));
    return memset(om_arena_take(arena, bytes), 0, bytes);
}

char *om_arena_copy_text(om_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(om_arena_take(arena, size), text, size);
}

void *om_arena_message(om_arena *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = om_arena_take(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}
