#include "profile/predict/chain.h"

/* Values are logarithms, so these sizes mean the same for any data: 0.01 is 1%. Each is a standard
 * deviation that is expected before there are readings, and weighs as much as two members do. */
static const double USUAL_OFFSET = 0.2;
static const double USUAL_PAIR_OFFSET = 0.03;
static const double USUAL_APP_FACTOR = 0.01;
static const double USUAL_OTHER_FACTOR = 0.7;
static const double USUAL_EFFECT = 0.03;
static const double USUAL_SLOPE = 0.1;
static const double USUAL_NOISE = 0.01;
static const double FIRST_NOISE = 0.1;
static const double ANY_OFFSET = 100;

/* The shape of the prior on a steadiness: the higher, the more alike all are taken to be. */
static const double EFFECT_LIKENESS = 1.5;
static const double LIKENESS = 3;

static double usual_factor(const om_chain *chain, int mode, int r)
{
    if (r < chain->mode_count && chain->design->has_others)
        return USUAL_PAIR_OFFSET;
    if (r < chain->mode_count)
        return mode == OM_AXIS_APP && chain->design->has_own_units ? ANY_OFFSET : USUAL_OFFSET;
    return mode == OM_AXIS_APP ? USUAL_APP_FACTOR : USUAL_OTHER_FACTOR;
}

/* Apps are expected to harm each other alike on all machine types, until readings say otherwise. */
static double usual_mean(const om_chain *chain, int mode, int r)
{
    return mode == OM_AXIS_MACHINE && chain->design->has_others && r >= chain->mode_count;
}

static void init_mode(om_chain *chain, int mode, int size)
{
    om_mode *own = &chain->modes[mode];
    own->size = size;
    own->factors = g_new(float, (size_t)size * chain->rank);
    own->steadiness = g_new(double, size);
    for (int i = 0; i < chain->count; i++)
        om_buckets_put(&own->readings, chain->readings[i].at.id[mode], i);
    om_buckets_sort(&own->readings, size);
    for (int r = 0; r < chain->rank; r++) {
        own->mean[r] = usual_mean(chain, mode, r);
        own->precision[r] = pow(usual_factor(chain, mode, r), -2);
    }
    for (int member = 0; member < size; member++) {
        own->steadiness[member] = 1;
        /* With the apps' factors at 0 every product is 0, and the residuals are the values. */
        for (int r = 0; r < chain->rank; r++) {
            bool is_zero = mode == OM_AXIS_APP || r == mode;
            double drawn =
                own->mean[r] + om_random_normal(&chain->random) / sqrt(own->precision[r]);
            own->factors[(size_t)member * chain->rank + r] =
                om_chain_is_held(chain, mode, r) ? 1 : (float)(is_zero ? 0 : drawn);
        }
    }
}

static double usual_effect(const om_effect *effect)
{
    return effect->by & OM_TIMES_CLOCK ? USUAL_SLOPE : USUAL_EFFECT;
}

static void init_effect(om_chain *chain, om_effect *effect, unsigned by, om_keys *levels)
{
    *effect = (om_effect){.by = by, .level = g_new(int, chain->count)};
    for (int i = 0; i < chain->count; i++) {
        om_point key = om_effect_key(by, chain->readings[i].at);
        effect->level[i] = om_keys_add(levels, key.id, sizeof key.id);
    }
    effect->size = om_keys_count(levels);
    effect->values = g_new0(float, effect->size);
    effect->machine = g_new(int, effect->size);
    for (int level = 0; level < effect->size; level++)
        effect->machine[level] = ((const int *)om_keys_get(levels, level))[OM_AXIS_MACHINE];
    effect->steadiness = g_new(double, chain->design->machines);
    for (int machine = 0; machine < chain->design->machines; machine++)
        effect->steadiness[machine] = 1;
    effect->precision = pow(usual_effect(effect), -2);
}

void om_chain_init(om_chain *chain, const om_design *design, const om_readings *readings, int rank,
                   om_keys *levels)
{
    int count = readings->count;
    *chain = (om_chain){.design = design,
                        .readings = readings->at,
                        .count = count,
                        .rank = rank,
                        .mode_count = design->has_others ? 3 : 2,
                        .residuals = g_new(float, count),
                        .weights = g_new(float, count),
                        .precision = pow(FIRST_NOISE, -2),
                        .scratch = g_new(float, (size_t)count *rank)};
    for (int i = 0; i < count; i++) {
        chain->residuals[i] = readings->at[i].value;
        chain->weights[i] = (float)chain->precision;
    }
    for (int mode = 0; mode < chain->mode_count; mode++)
        init_mode(chain, mode, mode == OM_AXIS_MACHINE ? design->machines : design->apps);
    for (int e = 0; design->effects[e]; e++, chain->effect_count++)
        init_effect(chain, &chain->effects[e], design->effects[e], &levels[e]);
}

void om_chain_clear(om_chain *chain)
{
    for (int mode = 0; mode < chain->mode_count; mode++) {
        om_buckets_clear(&chain->modes[mode].readings);
        g_free(chain->modes[mode].factors);
        g_free(chain->modes[mode].steadiness);
    }
    for (int e = 0; e < chain->effect_count; e++) {
        g_free(chain->effects[e].level);
        g_free(chain->effects[e].values);
        g_free(chain->effects[e].machine);
        g_free(chain->effects[e].steadiness);
    }
    g_free(chain->residuals);
    g_free(chain->weights);
    g_free(chain->scratch);
}

/* The precision of `count` values with this sum of squares about their mean. */
static double draw_precision(om_chain *chain, double usual, int count, double squares)
{
    return om_random_gamma(&chain->random, 1 + count / 2.0, usual * usual + squares / 2);
}

/* A product that the readings do not need shrinks to nothing here, so the rank is only a limit. */
static void draw_prior(om_chain *chain, int mode, int r)
{
    om_mode *own = &chain->modes[mode];
    double usual = usual_factor(chain, mode, r);
    if (om_chain_is_held(chain, mode, r) || usual == ANY_OFFSET)
        return;
    double sum = usual_mean(chain, mode, r);
    double squares = sum * sum;
    int count = 0;
    for (int member = 0; member < own->size; member++) {
        if (om_buckets_size(&own->readings, member) == 0)
            continue;
        double factor = own->factors[(size_t)member * chain->rank + r];
        sum += factor;
        squares += factor * factor;
        count++;
    }
    double mean = sum / (count + 1);
    own->precision[r] = draw_precision(chain, usual, count, MAX(0, squares - sum * mean));
    own->mean[r] = mean + om_random_normal(&chain->random) / sqrt((count + 1) * own->precision[r]);
}

static void draw_steadiness(om_chain *chain, om_mode *mode, int member, double likeness)
{
    const int *readings = om_buckets_get(&mode->readings, member);
    int count = om_buckets_size(&mode->readings, member);
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += chain->weights[readings[i]] * chain->residuals[readings[i]] *
                   chain->residuals[readings[i]];
    double old = mode->steadiness[member];
    mode->steadiness[member] =
        om_random_gamma(&chain->random, likeness + count / 2.0, likeness + squares / old / 2);
    float change = (float)(mode->steadiness[member] / old);
    for (int i = 0; i < count; i++)
        chain->weights[readings[i]] *= change;
}

static void draw_effect_prior(om_chain *chain, om_effect *effect)
{
    int machines = effect->by & OM_BY_MACHINE ? chain->design->machines : 1;
    g_autofree double *squares = g_new0(double, machines);
    g_autofree int *counts = g_new0(int, machines);
    for (int level = 0; level < effect->size; level++) {
        squares[effect->machine[level]] += effect->values[level] * effect->values[level];
        counts[effect->machine[level]]++;
    }
    double total = 0;
    for (int m = 0; m < machines; m++) {
        if (machines > 1)
            effect->steadiness[m] =
                om_random_gamma(&chain->random, EFFECT_LIKENESS + counts[m] / 2.0,
                                EFFECT_LIKENESS + effect->precision * squares[m] / 2);
        total += effect->steadiness[m] * squares[m];
    }
    effect->precision = draw_precision(chain, usual_effect(effect), effect->size, total);
}

static void draw_effect(om_chain *chain, om_effect *effect)
{
    float *weights = memset(chain->scratch, 0, 2 * effect->size * sizeof(float));
    float *steps = weights + effect->size;
    for (int i = 0; i < chain->count; i++) {
        float scale = om_effect_scale(effect->by, &chain->readings[i].at);
        weights[effect->level[i]] += chain->weights[i] * scale * scale;
        steps[effect->level[i]] += chain->weights[i] * scale * chain->residuals[i];
    }
    for (int level = 0; level < effect->size; level++) {
        float prior = (float)(effect->precision * effect->steadiness[effect->machine[level]]);
        float variance = 1 / (weights[level] + prior);
        steps[level] = (steps[level] - prior * effect->values[level]) * variance +
                       (float)om_random_normal(&chain->random) * sqrtf(variance);
        effect->values[level] += steps[level];
    }
    for (int i = 0; i < chain->count; i++)
        chain->residuals[i] -=
            steps[effect->level[i]] * om_effect_scale(effect->by, &chain->readings[i].at);
    draw_effect_prior(chain, effect);
}

/* Noise with a t distribution is normal noise whose precision is drawn anew for each reading, which
 * is how an outlier comes to count for little. */
static void draw_noise(om_chain *chain)
{
    double squares = 0;
    for (int i = 0; i < chain->count; i++) {
        double steadiness = 1;
        for (int mode = 0; mode < chain->mode_count; mode++)
            steadiness *= chain->modes[mode].steadiness[chain->readings[i].at.id[mode]];
        double square = chain->residuals[i] * chain->residuals[i];
        double rate = (OM_NOISE_FREEDOM + chain->precision * steadiness * square) / 2;
        chain->weights[i] =
            (float)(steadiness *
                    om_random_gamma(&chain->random, (OM_NOISE_FREEDOM + 1) / 2.0, rate));
        squares += chain->weights[i] * square;
    }
    chain->precision = draw_precision(chain, USUAL_NOISE, chain->count, squares);
    for (int i = 0; i < chain->count; i++)
        chain->weights[i] *= (float)chain->precision;
}

void om_chain_sweep(om_chain *chain, bool warming)
{
    double likeness = LIKENESS;
    for (int mode = 0; mode < chain->mode_count; mode++) {
        for (int member = 0; member < chain->modes[mode].size; member++) {
            om_chain_draw_factors(chain, mode, member);
            if (!warming)
                draw_steadiness(chain, &chain->modes[mode], member, likeness);
        }
        for (int r = 0; r < chain->rank && !warming; r++)
            draw_prior(chain, mode, r);
    }
    for (int e = 0; e < chain->effect_count && !warming; e++)
        draw_effect(chain, &chain->effects[e]);
    draw_noise(chain);
}
