/* Lists of ints under small keys, stored end to end: a counting sort that keeps its index. */
#ifndef OM_BASE_BUCKETS_H
#define OM_BASE_BUCKETS_H

#include "base/vector.h"

/* Starts zeroed. Put items in, sort, and then read; putting again starts afresh. */
typedef struct {
    om_ints keys, unsorted;
    int *items; /* by key, and within a key in the order they were put */
    int *first; /* for each key, and one past the last */
} om_buckets;

static inline void om_buckets_put(om_buckets *buckets, int key, int item)
{
    om_vector_push(buckets->keys, key);
    om_vector_push(buckets->unsorted, item);
}

void om_buckets_sort(om_buckets *buckets, int key_count);
void om_buckets_clear(om_buckets *buckets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_buckets, om_buckets_clear)

static inline int om_buckets_size(const om_buckets *buckets, int key)
{
    return buckets->first[key + 1] - buckets->first[key];
}

static inline int *om_buckets_get(const om_buckets *buckets, int key)
{
    return buckets->items + buckets->first[key];
}

#endif
