/* SplitMix64: a seeded generator that inlines into the search's inner loop and gives the same
 * numbers on every platform. */
#ifndef OM_BASE_RANDOM_H
#define OM_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} om_random;

static inline uint64_t om_scramble(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t om_random_next(om_random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    return om_scramble(random->state);
}

/* 0 to count - 1. */
static inline int om_random_below(om_random *random, int count)
{
    return (int)(((om_random_next(random) >> 32) * (uint64_t)count) >> 32);
}

/* Above 0, up to 1. */
static inline double om_random_unit(om_random *random)
{
    return (double)((om_random_next(random) >> 11) + 1) * 0x1p-53;
}

#endif
