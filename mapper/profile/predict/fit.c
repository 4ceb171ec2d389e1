/* Runs a chain, keeps some of its draws, and answers from them. */
#include "profile/predict/chain.h"

enum {
    MOST_PAIR_RANK = 16,
    MOST_DRAWS = 96,
    MOST_KEPT_FLOATS = 32 * 1000 * 1000,
};

/* Where the t distribution's 90% interval ends, in units of its scale. */
static const double NOISE_QUANTILE = 2.353;

/* Effort is counted in readings visited, not in time, so that an input always gives one answer. */
static const double VISITS = 8e6;
static const double LEAST_SWEEPS = 60;
static const double MOST_SWEEPS = 600;
static const double WARMING_SHARE = 0.1;

struct om_fit {
    om_design design;
    int rank, mode_count, draws;
    float *factors[OM_MOST_MODES];    /* by member, then rank, then draw */
    double *roughness[OM_MOST_MODES]; /* what each member multiplies the noise's variance by */
    double noise_variance;
    om_keys levels[OM_MOST_EFFECTS];
    float *effects[OM_MOST_EFFECTS];    /* by level, then draw */
    double *variances[OM_MOST_EFFECTS]; /* of a level with no readings, by machine type */
};

/* As many products as the readings could pin down. */
static int choose_rank(const om_design *design, int readings)
{
    int members = design->machines + design->apps * (design->has_others ? 2 : 1);
    int most = design->has_others ? MOST_PAIR_RANK : MIN(OM_MOST_RANK, design->machines + OM_LANES);
    return CLAMP(readings / members / 2, OM_LANES, most) / OM_LANES * OM_LANES;
}

static void allocate_draws(om_fit *fit, const om_chain *chain, int sweeps)
{
    double floats = 0;
    for (int mode = 0; mode < chain->mode_count; mode++)
        floats += (double)chain->modes[mode].size * chain->rank;
    for (int e = 0; e < chain->effect_count; e++)
        floats += chain->effects[e].size;
    int most = (int)MIN(MOST_KEPT_FLOATS / floats, MIN(MOST_DRAWS, sweeps * 2 / 3));
    fit->draws = MAX(most / OM_LANES, 2) * OM_LANES;
    for (int mode = 0; mode < chain->mode_count; mode++) {
        fit->factors[mode] = g_new(float, (size_t)chain->modes[mode].size * fit->rank * fit->draws);
        fit->roughness[mode] = g_new0(double, chain->modes[mode].size);
    }
    for (int e = 0; e < chain->effect_count; e++) {
        fit->effects[e] = g_new(float, (size_t)chain->effects[e].size * fit->draws);
        fit->variances[e] = g_new0(double, fit->design.machines);
    }
}

static void keep_draw(om_fit *fit, const om_chain *chain, int draw)
{
    for (int mode = 0; mode < chain->mode_count; mode++) {
        const om_mode *own = &chain->modes[mode];
        for (size_t i = 0; i < (size_t)own->size * fit->rank; i++)
            fit->factors[mode][i * fit->draws + draw] = own->factors[i];
        for (int member = 0; member < own->size; member++)
            fit->roughness[mode][member] += 1 / own->steadiness[member] / fit->draws;
    }
    for (int e = 0; e < chain->effect_count; e++) {
        for (size_t level = 0; level < (size_t)chain->effects[e].size; level++)
            fit->effects[e][level * fit->draws + draw] = chain->effects[e].values[level];
        for (int m = 0; m < fit->design.machines; m++)
            fit->variances[e][m] +=
                1 / (chain->effects[e].precision * chain->effects[e].steadiness[m] * fit->draws);
    }
    fit->noise_variance += 1 / chain->precision / fit->draws;
}

om_fit *om_fit_new(const om_design *design, const om_readings *readings, om_deadline *deadline)
{
    om_fit *fit = g_new0(om_fit, 1);
    om_chain chain;
    fit->design = *design;
    fit->rank = choose_rank(design, readings->count);
    om_chain_init(&chain, design, readings, fit->rank, fit->levels);
    fit->mode_count = chain.mode_count;
    /* Drawing a member costs about as much as a reading for each of its factors. */
    double visits = readings->count + (double)fit->rank * (design->apps + design->machines);
    int sweeps = (int)CLAMP(VISITS / visits, LEAST_SWEEPS, MOST_SWEEPS);
    allocate_draws(fit, &chain, sweeps);

    int stride = sweeps * 2 / 3 / fit->draws;
    int left = sweeps;
    while (left > 0 && !om_deadline_passed(deadline)) {
        om_chain_sweep(&chain, sweeps - left-- < sweeps * WARMING_SHARE);
        if (left % stride == 0 && left / stride < fit->draws)
            keep_draw(fit, &chain, left / stride);
    }
    om_chain_clear(&chain);
    if (left > 0)
        g_clear_pointer(&fit, om_fit_free);
    return fit;
}

void om_fit_free(om_fit *fit)
{
    if (!fit)
        return;
    for (int mode = 0; mode < OM_MOST_MODES; mode++) {
        g_free(fit->factors[mode]);
        g_free(fit->roughness[mode]);
    }
    for (int e = 0; e < OM_MOST_EFFECTS; e++) {
        om_keys_clear(&fit->levels[e]);
        g_free(fit->effects[e]);
        g_free(fit->variances[e]);
    }
    g_free(fit);
}

static const om_lanes *factors_at(const om_fit *fit, const om_point *point, int mode)
{
    return (const om_lanes *)(fit->factors[mode] +
                              (size_t)point->id[mode] * fit->rank * fit->draws);
}

OM_IN_LANES static void sum_factors(const om_fit *fit, const om_point *point, om_lanes *values)
{
    int tiles = fit->draws / OM_LANES;
    const om_lanes *app = factors_at(fit, point, OM_AXIS_APP);
    const om_lanes *machine = factors_at(fit, point, OM_AXIS_MACHINE);
    const om_lanes *other = fit->design.has_others ? factors_at(fit, point, OM_AXIS_OTHER) : NULL;
    for (int t = 0; t < tiles; t++) {
        om_lanes sum = {0};
        for (int at = t; at < tiles * fit->rank; at += tiles) {
            om_lanes product = app[at] * machine[at];
            if (other)
                product *= other[at];
            sum += product;
        }
        values[t] = sum;
    }
}

/* A normal number that is always the same for one world and key. */
static double normal_of(unsigned world, unsigned salt, om_point key)
{
    uint64_t name = (uint64_t)world << 32 | om_keys_hash(key.id, sizeof key.id);
    return om_random_normal(&(om_random){om_scramble(name) + salt});
}

static om_guess summarise(const float *values, int draws, double unseen_variance)
{
    om_lanes sums = {0};
    om_lanes squares = {0};
    for (int draw = 0; draw < draws; draw += OM_LANES) {
        om_lanes offsets = *(const om_lanes *)(values + draw) - values[0];
        sums += offsets;
        squares += offsets * offsets;
    }
    double mean = 0;
    double square = 0;
    for (int lane = 0; lane < OM_LANES; lane++) {
        mean += sums[lane];
        square += squares[lane];
    }
    mean /= draws;
    return (om_guess){.value = values[0] + mean,
                      .doubt = sqrt(MAX(0, square / draws - mean * mean) + unseen_variance)};
}

om_guess om_fit_guess(const om_fit *fit, om_point point, unsigned world)
{
    float values[MOST_DRAWS] = {0};
    sum_factors(fit, &point, (om_lanes *)values);
    double unseen = 0;
    double unseen_variance = 0;
    for (int e = 0; fit->design.effects[e]; e++) {
        unsigned by = fit->design.effects[e];
        om_point key = om_effect_key(by, point);
        float scale = om_effect_scale(by, &point);
        int level = om_keys_find(&fit->levels[e], key.id, sizeof key.id);
        for (int draw = 0; draw < fit->draws && level >= 0; draw++)
            values[draw] += scale * fit->effects[e][(size_t)level * fit->draws + draw];
        double variance = fit->variances[e][key.id[OM_AXIS_MACHINE]];
        if (level < 0)
            unseen_variance += scale * scale * variance;
        if (level < 0 && world)
            unseen += scale * sqrt(variance) * normal_of(world, by, key);
    }
    om_guess guess = summarise(values, fit->draws, unseen_variance);
    double noise_variance = fit->noise_variance;
    for (int mode = 0; mode < fit->mode_count; mode++)
        noise_variance *= fit->roughness[mode][point.id[mode]];
    guess.noise = sqrt(noise_variance) * NOISE_QUANTILE / OM_INTERVAL_DEVIATIONS;
    if (world)
        guess.value = values[om_scramble(world) % fit->draws] + unseen +
                      guess.noise * normal_of(world, 0, point);
    return guess;
}
