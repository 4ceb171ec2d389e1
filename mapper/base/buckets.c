#include "base/buckets.h"

void om_buckets_sort(om_buckets *buckets, int key_count)
{
    int count = buckets->keys.count;
    g_free(buckets->first);
    g_free(buckets->items);
    int *first = buckets->first = g_new0(int, key_count + 2);
    buckets->items = g_new0(int, count + 1);
    for (int i = 0; i < count; i++)
        first[buckets->keys.at[i] + 2]++;
    for (int key = 0; key < key_count; key++)
        first[key + 2] += first[key + 1];
    for (int i = 0; i < count; i++)
        buckets->items[first[buckets->keys.at[i] + 1]++] = buckets->unsorted.at[i];
    buckets->keys.count = buckets->unsorted.count = 0;
}

void om_buckets_clear(om_buckets *buckets)
{
    g_free(buckets->keys.at);
    g_free(buckets->unsorted.at);
    g_free(buckets->items);
    g_free(buckets->first);
    *buckets = (om_buckets){0};
}
