/* Draws one member's factors: a weighted linear regression on those of the other modes. This is
 * where a fit spends its time. */
#include "profile/predict/chain.h"

/* Keeps sums that were taken in floats positive definite. It only slows a step down. */
static const double DAMPING = 1e-5;

typedef struct {
    float gram[OM_MOST_RANK][OM_MOST_RANK]; /* the lower triangle */
    float pull[OM_MOST_RANK];
} normal_equations;

/* A row of `chain->scratch` for each reading: what its value gains from each of the factors. */
OM_IN_LANES static void gather(const om_chain *chain, int mode, const int *readings, int count,
                               float *pull)
{
    int tiles = chain->rank / OM_LANES;
    int first = (mode + 1) % chain->mode_count;
    int second = (mode + 2) % chain->mode_count;
    const om_lanes *firsts = (const om_lanes *)chain->modes[first].factors;
    const om_lanes *seconds = (const om_lanes *)chain->modes[second].factors;
    om_lanes *rows = (om_lanes *)chain->scratch;
    for (int i = 0; i < count; i++) {
        const int *id = chain->readings[readings[i]].at.id;
        float force = chain->weights[readings[i]] * chain->residuals[readings[i]];
        for (int t = 0; t < tiles; t++) {
            om_lanes row = firsts[id[first] * tiles + t];
            if (second != mode)
                row *= seconds[id[second] * tiles + t];
            rows[i * tiles + t] = row;
            ((om_lanes *)pull)[t] += force * row;
        }
    }
}

OM_IN_LANES static void sum_products(const om_chain *chain, const int *readings, int count,
                                     normal_equations *sums)
{
    for (int down = 0; down < chain->rank; down += OM_LANES) {
        for (int across = 0; across <= down; across += OM_LANES) {
            om_lanes tile[OM_LANES] = {0};
            const float *row = chain->scratch;
            for (int i = 0; i < count; i++, row += chain->rank) {
                om_lanes weighted = *(const om_lanes *)(row + across) * chain->weights[readings[i]];
#pragma GCC unroll 8
                for (int k = 0; k < OM_LANES; k++)
                    tile[k] += row[down + k] * weighted;
            }
            for (int k = 0; k < OM_LANES; k++)
                *(om_lanes *)&sums->gram[down + k][across] = tile[k];
        }
    }
}

/* Draws a step from the normal law with these equations and the prior, by Cholesky's method. */
static void draw_step(om_chain *chain, int mode, const float *factors, const normal_equations *sums,
                      float *step)
{
    const om_mode *own = &chain->modes[mode];
    double lower[OM_MOST_RANK][OM_MOST_RANK];
    double solved[OM_MOST_RANK];
    int moving[OM_MOST_RANK];
    int count = 0;
    for (int r = 0; r < chain->rank; r++)
        if (!om_chain_is_held(chain, mode, r))
            moving[count++] = r;
    for (int i = 0; i < count; i++) {
        int r = moving[i];
        double pivot = sums->gram[r][r] * (1 + DAMPING) + own->precision[r];
        solved[i] = sums->pull[r] + own->precision[r] * (own->mean[r] - factors[r]);
        for (int j = 0; j < i; j++) {
            double entry = sums->gram[r][moving[j]];
            for (int k = 0; k < j; k++)
                entry -= lower[i][k] * lower[j][k];
            lower[i][j] = entry *= lower[j][j];
            pivot -= entry * entry;
            solved[i] -= entry * solved[j];
        }
        lower[i][i] = 1 / sqrt(MAX(pivot, own->precision[r])); /* held as its inverse */
        solved[i] *= lower[i][i];
    }
    for (int i = count - 1; i >= 0; i--) {
        solved[i] = (solved[i] + om_random_normal(&chain->random)) * lower[i][i];
        for (int j = 0; j < i; j++)
            solved[j] -= lower[i][j] * solved[i];
        step[moving[i]] = (float)solved[i];
    }
}

OM_IN_LANES static void follow_step(om_chain *chain, const int *readings, int count,
                                    const float *step)
{
    int tiles = chain->rank / OM_LANES;
    const om_lanes *rows = (const om_lanes *)chain->scratch;
    for (int i = 0; i < count; i++) {
        om_lanes sum = {0};
        for (int t = 0; t < tiles; t++)
            sum += rows[i * tiles + t] * ((const om_lanes *)step)[t];
        chain->residuals[readings[i]] -=
            ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
    }
}

void om_chain_draw_factors(om_chain *chain, int mode, int member)
{
    om_mode *own = &chain->modes[mode];
    const int *readings = om_buckets_get(&own->readings, member);
    int count = om_buckets_size(&own->readings, member);
    float *factors = own->factors + (size_t)member * chain->rank;
    float step[OM_MOST_RANK] = {0};
    normal_equations sums;
    memset(sums.pull, 0, sizeof sums.pull);
    gather(chain, mode, readings, count, sums.pull);
    sum_products(chain, readings, count, &sums);
    draw_step(chain, mode, factors, &sums, step);
    follow_step(chain, readings, count, step);
    for (int r = 0; r < chain->rank; r++)
        factors[r] += step[r];
}
