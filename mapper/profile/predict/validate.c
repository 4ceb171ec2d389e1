/* Hides a tenth of the cells at a time, predicts them from the rest, and sums up the errors. */
#include "base/random.h"
#include "profile/input.h"
#include "profile/predict/queries.h"

enum {
    TENTHS = 10,
    CELLS_IN_ALL_ROUNDS = 100000, /* a larger profile gets fewer rounds, and at least one */
    MOST_TRIED_CELLS = 200000,    /* in one round */
};

enum {
    SOLO,
    PAIR,
    MIX,
    WATTS,
    KIND_COUNT
};

static const char *const KINDS[] = {"solo", "pair", "mix", "watts"};

typedef struct {
    om_validation_row row;
    om_doubles errors, widths;
    int covered;
} tally;

typedef struct {
    const om_profile *whole;
    uint64_t seed;
    int round;
    int cell_count;
    tally tallies[KIND_COUNT];
} trial;

static bool is_hidden(const trial *state, const om_cell *cell)
{
    uint64_t index = cell - state->whole->cells;
    return om_scramble(state->seed + index) % TENTHS == (uint64_t)state->round;
}

/* Shares all but its cells and watts with the whole. A hidden solo cell takes its watts with it. */
static om_profile hide_cells(const trial *state)
{
    const om_profile *whole = state->whole;
    int apps = om_keys_count(&whole->app_names);
    int buckets = whole->settings.count * apps;
    om_profile rest = *whole;
    rest.cells = g_new(om_cell, state->cell_count + 1);
    rest.first_cell = g_new0(int, buckets + 1);
    rest.watts.at = g_memdup2(whole->watts.at, whole->watts.count * sizeof(double));
    for (int bucket = 0, kept = 0; bucket < buckets; rest.first_cell[++bucket] = kept) {
        om_cell_span cells = om_profile_cells(whole, bucket / apps, bucket % apps);
        for (const om_cell *cell = cells.first; cell < cells.end; cell++)
            if (!is_hidden(state, cell))
                rest.cells[kept++] = *cell;
        const om_cell *solo = om_cell_span_solo(cells);
        int mix = om_profile_solo_mix(whole, bucket / apps, bucket % apps);
        if (solo && mix >= 0 && is_hidden(state, solo))
            rest.watts.at[mix] = NAN;
    }
    return rest;
}

static void score(tally *kind, om_estimate estimate, double truth)
{
    if (truth == 0) {
        kind->row.zeros++;
        kind->row.missed_zeros += estimate.value > 0;
        return;
    }
    kind->row.cells++;
    kind->row.unknown += estimate.source == OM_UNKNOWN;
    kind->row.kept_apart += estimate.value == 0;
    if (!(estimate.value > 0))
        return;
    om_vector_push(kind->errors, fabs(estimate.value / truth - 1));
    om_vector_push(kind->widths, estimate.high / estimate.value - 1);
    kind->covered += truth >= estimate.low && truth <= estimate.high;
}

static void try_cell(trial *state, om_predictor *predictor, int setting, int app,
                     const om_cell *cell)
{
    om_spot spot = om_spot_of(state->whole, setting);
    int count = 0;
    const int *others = om_profile_set(state->whole, cell->corunners, &count);
    score(&state->tallies[MIN(count, MIX)], om_predictor_rate(predictor, spot, app, others, count),
          cell->rate);
    double watts = count == 0 ? om_profile_solo_watts(state->whole, setting, app) : NAN;
    if (!isnan(watts))
        score(&state->tallies[WATTS], om_predictor_watts(predictor, spot, app), watts);
}

static void run_round(trial *state, const om_cluster *cluster, om_deadline *deadline)
{
    om_profile rest = hide_cells(state);
    om_predictor *predictor = om_predictor_new(&rest, cluster, deadline);
    om_random random = {state->seed};
    for (int setting = 0; setting < rest.settings.count && !om_deadline_passed(deadline);
         setting++) {
        for (int app = 0; app < om_keys_count(&rest.app_names); app++) {
            om_cell_span cells = om_profile_cells(state->whole, setting, app);
            for (const om_cell *cell = cells.first; cell < cells.end; cell++)
                if (is_hidden(state, cell) &&
                    om_random_below(&random, state->cell_count / TENTHS) < MOST_TRIED_CELLS)
                    try_cell(state, predictor, setting, app, cell);
        }
    }
    om_predictor_free(predictor);
    g_free(rest.cells);
    g_free(rest.first_cell);
    g_free(rest.watts.at);
}

static double median(om_doubles values)
{
    om_vector_sort(values, om_compare_falling);
    return values.count > 0 ? (values.at[(values.count - 1) / 2] + values.at[values.count / 2]) / 2
                            : NAN;
}

static om_validation_row sum_up(const tally *kind, const char *name)
{
    om_validation_row row = kind->row;
    double count = kind->errors.count > 0 ? (double)kind->errors.count : NAN;
    for (int i = 0; i < kind->errors.count; i++)
        row.mean_error += kind->errors.at[i];
    row.kind = name;
    row.mean_error /= count;
    row.coverage = kind->covered / count;
    row.median_error = median(kind->errors);
    row.median_width = median(kind->widths);
    return row;
}

bool om_predict_validate(const om_input *input, const om_predict_settings *settings,
                         om_validation *validation, om_error *error)
{
    const om_profile *profile = &input->profile;
    if (!om_profile_require_predictable(profile, error))
        return false;
    om_deadline deadline = om_predict_deadline(settings);
    int buckets = profile->settings.count * om_keys_count(&profile->app_names);
    trial state = {profile, om_scramble(settings ? settings->seed : 0),
                   .cell_count = profile->first_cell[buckets]};
    *validation =
        (om_validation){.rounds = CLAMP(CELLS_IN_ALL_ROUNDS / (state.cell_count + 1), 1, TENTHS)};
    for (; state.round < validation->rounds; state.round++)
        run_round(&state, &input->cluster, &deadline);
    for (int k = 0; k < KIND_COUNT; k++) {
        tally *kind = &state.tallies[k];
        if (kind->row.cells + kind->row.zeros > 0)
            validation->rows[validation->row_count++] = sum_up(kind, KINDS[k]);
        g_free(kind->errors.at);
        g_free(kind->widths.at);
    }
    return om_predict_require_finished(&deadline, error);
}
