/* What unpacking needs of an arena, beyond wire.h. */
#ifndef OM_RPC_ARENA_H
#define OM_RPC_ARENA_H

#include "rpc/wire.h"

/* Not zeroed. */
void *om_arena_take(om_arena *arena, size_t size);

/* What a piece of this size uses up. */
static inline size_t om_arena_rounded(size_t size)
{
    return (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

#endif
