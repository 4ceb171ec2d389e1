/* Numbers distinct byte strings 0, 1, 2... in the order they are first seen. Names, mixes and
 * classes all become such numbers, so that the rest of the program works on plain arrays. */
#ifndef OM_BASE_KEYS_H
#define OM_BASE_KEYS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/vector.h"

typedef struct {
    uint32_t hash;
    int number; /* the id plus one; 0 in a free bucket */
} om_key_bucket;

typedef struct {
    uint32_t first_word, size;
} om_key_extent;

/* Starts zeroed. Keys sit end to end in one block: millions of them cost no allocation each. */
typedef struct {
    OM_VECTOR(om_key_extent) extents;
    OM_VECTOR(uint64_t) words;
    om_key_bucket *buckets;
    uint32_t bucket_count;
} om_keys;

void om_keys_clear(om_keys *keys);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_keys, om_keys_clear)

uint32_t om_keys_hash(const void *key, size_t size);

/* The id of a key, or -1. */
int om_keys_find(const om_keys *keys, const void *key, size_t size);

/* The id of a key. It is new if it equals the count before the call. */
int om_keys_add(om_keys *keys, const void *key, size_t size);

static inline int om_keys_count(const om_keys *keys)
{
    return keys->extents.count;
}

/* Aligned for any type and followed by a NUL. Valid until the next key is added. */
static inline const void *om_keys_get(const om_keys *keys, int id)
{
    return keys->words.at + keys->extents.at[id].first_word;
}

static inline size_t om_keys_size(const om_keys *keys, int id)
{
    return keys->extents.at[id].size;
}

/* Whether `id`, which may be out of range, is that of this key. */
static inline bool om_keys_is(const om_keys *keys, int id, const void *key, size_t size)
{
    return id >= 0 && id < om_keys_count(keys) && om_keys_size(keys, id) == size &&
           memcmp(om_keys_get(keys, id), key, size) == 0;
}

/* A key that is an array of ints, and how many they are. */
static inline const int *om_keys_ints(const om_keys *keys, int id, int *count)
{
    *count = (int)(om_keys_size(keys, id) / sizeof(int));
    return om_keys_get(keys, id);
}

/* The id of the set of these ints, whatever their order and repeats. Empties `members`. */
int om_keys_add_set(om_keys *keys, om_ints *members);

static inline bool om_keys_set_has(const om_keys *keys, int set, int member)
{
    int count = 0;
    const int *members = om_keys_ints(keys, set, &count);
    for (; count > 1; count -= count / 2)
        members += members[count / 2] <= member ? count / 2 : 0;
    return count == 1 && *members == member;
}

static inline int om_names_find(const om_keys *names, const char *name)
{
    return om_keys_find(names, name, strlen(name));
}

static inline int om_names_add(om_keys *names, const char *name)
{
    return om_keys_add(names, name, strlen(name));
}

/* For names in which letter case makes no difference. */
static inline int om_names_add_folded(om_keys *names, const char *name)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    return om_names_add(names, folded);
}

static inline const char *om_names_get(const om_keys *names, int id)
{
    return om_keys_get(names, id);
}

#endif
