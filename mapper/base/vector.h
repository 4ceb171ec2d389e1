/* Typed arrays that grow. GArray costs a call and a copy per element, too much for hot loops. */
#ifndef OM_BASE_VECTOR_H
#define OM_BASE_VECTOR_H

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* Starts zeroed; release it with g_free(vector.at). */
#define OM_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *at;                                                                                  \
        int count, capacity;                                                                       \
    }

static inline void *om_vector_grown(void *at, int *capacity, int needed, size_t size)
{
    if (needed <= *capacity && at)
        return at;
    *capacity = (int)MIN(MAX(2 * (gint64)*capacity, needed) + 8, G_MAXINT);
    return g_realloc_n(at, *capacity, size);
}

// NOLINTBEGIN(bugprone-sizeof-expression): elements may be pointers

/* Adds `extra` elements that are not initialised, and gives the address of the first. */
#define om_vector_extend(v, extra)                                                                 \
    ((v).at = om_vector_grown((v).at, &(v).capacity, (v).count + (extra), sizeof *(v).at),         \
     (v).count += (extra), (v).at + (v).count - (extra))

#define om_vector_push(v, ...) (*om_vector_extend(v, 1) = (__VA_ARGS__))

/* Adds every element of another vector. */
#define om_vector_append(v, source)                                                                \
    ((source).count > 0 ? (void)memcpy(om_vector_extend(v, (source).count), (source).at,           \
                                       (source).count * sizeof *(source).at)                       \
                        : (void)0)

#define om_vector_sort(v, compare)                                                                 \
    ((v).count > 1 ? qsort((v).at, (v).count, sizeof *(v).at, compare) : (void)0)

// NOLINTEND(bugprone-sizeof-expression)

typedef OM_VECTOR(int) om_ints;
typedef OM_VECTOR(double) om_doubles;

/* For qsort comparisons: -1, 0 or 1. */
#define OM_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int om_compare_ints(const void *a, const void *b)
{
    return OM_COMPARE(*(const int *)a, *(const int *)b);
}

static inline int om_compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* For doubles, the largest first. */
static inline int om_compare_falling(const void *a, const void *b)
{
    return OM_COMPARE(*(const double *)b, *(const double *)a);
}

/* The caller frees it. */
static inline int *om_ints_filled(int count, int value)
{
    int *ints = g_new0(int, count + 1);
    for (int i = 0; i < count; i++)
        ints[i] = value;
    return ints;
}

#endif
