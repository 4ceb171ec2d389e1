#include "base/keys.h"

#include "base/random.h"

uint32_t om_keys_hash(const void *key, size_t size)
{
    const unsigned char *bytes = key;
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)om_scramble(hash ^ word);
}

/* The bucket that holds the key, or the free one where it belongs. */
static om_key_bucket *probe(const om_keys *keys, const void *key, size_t size, uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        om_key_bucket *bucket = &keys->buckets[i & (keys->bucket_count - 1)];
        int id = bucket->number - 1;
        if (id < 0 || (bucket->hash == hash && om_keys_is(keys, id, key, size)))
            return bucket;
    }
}

static void grow(om_keys *keys)
{
    uint32_t count = MAX(64, keys->bucket_count * 4);
    om_key_bucket *buckets = g_new0(om_key_bucket, count);
    for (uint32_t old = 0; old < keys->bucket_count; old++) {
        if (keys->buckets[old].number == 0)
            continue;
        uint32_t i = keys->buckets[old].hash;
        while (buckets[i & (count - 1)].number != 0)
            i++;
        buckets[i & (count - 1)] = keys->buckets[old];
    }
    g_free(keys->buckets);
    keys->buckets = buckets;
    keys->bucket_count = count;
}

int om_keys_find(const om_keys *keys, const void *key, size_t size)
{
    return keys->buckets ? probe(keys, key, size, om_keys_hash(key, size))->number - 1 : -1;
}

int om_keys_add(om_keys *keys, const void *key, size_t size)
{
    if ((uint32_t)om_keys_count(keys) >= keys->bucket_count / 2)
        grow(keys);
    uint32_t hash = om_keys_hash(key, size);
    om_key_bucket *bucket = probe(keys, key, size, hash);
    if (bucket->number == 0) {
        int word_count = (int)(size / sizeof(uint64_t)) + 1;
        om_vector_push(keys->extents, (om_key_extent){keys->words.count, (uint32_t)size});
        uint64_t *words = om_vector_extend(keys->words, word_count);
        words[word_count - 1] = 0;
        memcpy(words, key, size);
        *bucket = (om_key_bucket){hash, om_keys_count(keys)};
    }
    return bucket->number - 1;
}

int om_keys_add_set(om_keys *keys, om_ints *members)
{
    int count = 0;
    om_vector_sort(*members, om_compare_ints);
    for (int i = 0; i < members->count; i++)
        if (count == 0 || members->at[i] != members->at[count - 1])
            members->at[count++] = members->at[i];
    members->count = 0;
    return om_keys_add(keys, count > 0 ? (const void *)members->at : "", count * sizeof(int));
}

void om_keys_clear(om_keys *keys)
{
    g_free(keys->extents.at);
    g_free(keys->words.at);
    g_free(keys->buckets);
    *keys = (om_keys){0};
}
