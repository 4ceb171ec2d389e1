/* The Gibbs sampler behind an om_fit: it draws each part of the model in turn, given the rest. */
#ifndef OM_PROFILE_PREDICT_CHAIN_H
#define OM_PROFILE_PREDICT_CHAIN_H

#include "base/buckets.h"
#include "base/clones.h"
#include "base/keys.h"
#include "profile/predict/fit.h"
#include "profile/predict/variates.h"

enum {
    OM_LANES = 8, /* ranks and numbers of draws are multiples of this */
    OM_MOST_RANK = 32,
    OM_MOST_MODES = 3,
    OM_NOISE_FREEDOM = 3, /* the degrees of freedom of the noise's t distribution */
};

typedef float om_lanes
    __attribute__((vector_size(OM_LANES * sizeof(float)), aligned(4), may_alias));

#define OM_IN_LANES OM_CLONED_FOR("avx2")

/* The apps, the machine types or the co-runners. */
typedef struct {
    int size;
    om_buckets readings; /* of each member */
    float *factors;      /* by member, then rank */
    double *steadiness;  /* what each member multiplies the precision of the noise by */
    double mean[OM_MOST_RANK], precision[OM_MOST_RANK]; /* of the factors' prior */
} om_mode;

typedef struct {
    unsigned by;
    int size;
    int *level;   /* of each reading */
    int *machine; /* of each level; 0 for all unless the effect is by machine type */
    float *values;
    double precision;
    double *steadiness; /* what each machine type multiplies that by */
} om_effect;

typedef struct {
    const om_design *design;
    const om_reading *readings;
    int count, rank, mode_count, effect_count;
    om_mode modes[OM_MOST_MODES];
    om_effect effects[OM_MOST_EFFECTS];
    float *residuals, *weights; /* of each reading; a weight is the precision of its noise */
    double precision;           /* of the noise, before any member's steadiness */
    float *scratch;
    om_random random;
} om_chain;

/* Fills `levels`, one for each effect, with the keys of the values that it has. */
void om_chain_init(om_chain *chain, const om_design *design, const om_readings *readings, int rank,
                   om_keys *levels);
void om_chain_clear(om_chain *chain);

/* While it is `warming`, priors and effects are held, so that the factors take what they can. */
void om_chain_sweep(om_chain *chain, bool warming);

/* For om_chain_sweep. */
void om_chain_draw_factors(om_chain *chain, int mode, int member);

/* A mode's offset is a product in which the other modes are held at 1. */
static inline bool om_chain_is_held(const om_chain *chain, int mode, int r)
{
    return r < chain->mode_count && r != mode;
}

static inline om_point om_effect_key(unsigned by, om_point point)
{
    for (int axis = 0; axis < OM_AXIS_COUNT; axis++)
        point.id[axis] = by & 1U << axis ? point.id[axis] : 0;
    point.clock = 0;
    return point;
}

static inline float om_effect_scale(unsigned by, const om_point *point)
{
    return by & OM_TIMES_CLOCK ? point->clock : 1;
}

#endif
