/* Draws from the few distributions that the sampler needs. None rejects and tries again, so a
 * change in the last bit of an input cannot put the stream of random numbers out of step. */
#ifndef OM_PROFILE_PREDICT_VARIATES_H
#define OM_PROFILE_PREDICT_VARIATES_H

#include <glib.h>
#include <math.h>

#include "base/random.h"

/* The sum of four uniform numbers: near enough to normal, and several times cheaper. */
static inline double om_random_normal(om_random *random)
{
    uint64_t bits = om_random_next(random);
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return ((double)sum - 2 * 0xffff) * (1.7320508075688772 / 0x10000);
}

/* With a mean of shape / rate, by Wilson and Hilferty's cube. `shape` is 1 or more. */
static inline double om_random_gamma(om_random *random, double shape, double rate)
{
    double variance = 1 / (9 * shape);
    double root = 1 - variance + sqrt(variance) * om_random_normal(random);
    root = MAX(root, 0.1);
    return shape / rate * root * root * root;
}

#endif
