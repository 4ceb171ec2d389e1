/* Averages repeated rows into cells, and the watts of each mix. */
#include <oppmap/limits.h>
#include <stdlib.h>

#include "profile/outliers.h"

typedef struct {
    om_profile_builder *builder;
    int cell_count;
    int *cell_of_set; /* the latest cell made for each set of co-runners, or -1 */
    double *weight_of_set;
    om_outliers outliers;
} averager;

static int row_setting(const om_profile_builder *builder, const om_row *row)
{
    return builder->clocks.at[row->clock].setting;
}

/* A counting sort by setting and app. Leaves in ends[b] where bucket b ends. */
static int *sort_rows(const om_profile_builder *builder, int *ends, int bucket_count)
{
    int app_count = builder->apps.count;
    const om_row *rows = builder->rows.at;
    for (int r = 0; r < builder->rows.count; r++)
        ends[row_setting(builder, &rows[r]) * app_count + rows[r].app + 1]++;
    for (int b = 0; b < bucket_count; b++)
        ends[b + 1] += ends[b];
    int *order = g_new(int, builder->rows.count);
    for (int r = 0; r < builder->rows.count; r++)
        order[ends[row_setting(builder, &rows[r]) * app_count + rows[r].app]++] = r;
    return order;
}

static bool fail_conflict(const om_profile_builder *builder, const om_row *row, const om_cell *cell,
                          om_error *error)
{
    const om_profile *profile = builder->profile;
    g_autofree char *where =
        om_profile_describe(profile, row_setting(builder, row), row->corunners);
    return om_fail_at(error,
                      om_profile_builder_at(builder, builder->apps.at[row->app].unit, row->line),
                      "'%s' on %s has both a rate (%s) and a 0 for cannot run (%s)",
                      om_names_get(&profile->app_names, row->app), where,
                      om_profile_builder_row(builder, row->rate > 0 ? row->line : cell->line).text,
                      om_profile_builder_row(builder, row->rate > 0 ? cell->line : row->line).text);
}

/* Welford's update, with the sum of squares recovered from the stored spread. */
static void add_repeat(om_cell *cell, double rate)
{
    double deviation = cell->spread * cell->rate;
    double squares = deviation * deviation * (cell->count - 1);
    double step = rate - cell->rate;
    cell->rate += step / ++cell->count;
    squares += step * (rate - cell->rate);
    cell->spread = rate > 0 ? (float)(sqrt(squares / (cell->count - 1)) / cell->rate) : 0;
}

static void add_weighted(double *mean, double *total_weight, double value, double weight)
{
    *total_weight += weight;
    *mean += (value - *mean) / (*total_weight / weight);
}

/* Replaces the plain means of a bucket's cells. Their spread stays that of all their rows. */
static void weigh_bucket(averager *state, const int *order, int count)
{
    const om_profile_builder *builder = state->builder;
    for (int i = 0; i < count; i++)
        state->weight_of_set[builder->rows.at[order[i]].corunners] = 0;
    for (int i = 0; i < count; i++) {
        const om_row *row = &builder->rows.at[order[i]];
        double *mean = &builder->profile->cells[state->cell_of_set[row->corunners]].rate;
        add_weighted(mean, &state->weight_of_set[row->corunners], row->rate,
                     builder->weights.at[order[i]]);
    }
}

static bool average_bucket(averager *state, const int *order, int count, om_error *error)
{
    om_cell *cells = state->builder->profile->cells;
    int first = state->cell_count;
    for (int i = 0; i < count; i++) {
        const om_row *row = &state->builder->rows.at[order[i]];
        int *cell = &state->cell_of_set[row->corunners];
        if (*cell < first) {
            *cell = state->cell_count++;
            cells[*cell] = (om_cell){row->corunners, 1, row->line, 0, row->rate};
        } else if ((row->rate > 0) == (cells[*cell].rate > 0)) {
            add_repeat(&cells[*cell], row->rate);
        } else {
            return fail_conflict(state->builder, row, &cells[*cell], error);
        }
    }
    om_outliers_find(&state->outliers, state->builder, order, count,
                     (om_cell_span){cells + first, cells + state->cell_count});
    if (state->builder->weights.count > 0)
        weigh_bucket(state, order, count);
    int solo = state->cell_of_set[OM_ALONE];
    if (solo > first) {
        om_cell moved = cells[first];
        cells[first] = cells[solo];
        cells[solo] = moved;
    }
    return true;
}

static void average_watts(const om_profile_builder *builder)
{
    om_profile *profile = builder->profile;
    g_autofree double *weights = g_new0(double, builder->watts.count);
    for (int i = 0; i < builder->watts.count; i++) {
        const om_row *row = &builder->rows.at[builder->watts.at[i].row];
        int key[OM_MAX_SLOTS + 1];
        int others = 0;
        const int *corunners = om_profile_set(profile, row->corunners, &others);
        key[0] = row_setting(builder, row);
        key[1] = row->app;
        memcpy(key + 2, corunners, others * sizeof *key);
        qsort(key + 1, others + 1, sizeof *key, om_compare_ints);

        int mix = om_keys_add(&profile->watts_mixes, key, (others + 2) * sizeof *key);
        if (mix == profile->watts.count)
            om_vector_push(profile->watts, 0);
        add_weighted(&profile->watts.at[mix], &weights[mix], builder->watts.at[i].watts,
                     builder->weights.count > 0 ? builder->weights.at[builder->watts.at[i].row]
                                                : 1);
    }
}

bool om_profile_builder_average(om_profile_builder *builder, om_error *error)
{
    om_profile *profile = builder->profile;
    if ((double)profile->settings.count * builder->apps.count > OM_MAX_SOLO_CELLS)
        return om_fail_at(
            error, (om_location){.path = profile->path},
            "%d apps on %d machine types and clocks is more than the limit of %d cells",
            builder->apps.count, profile->settings.count, OM_MAX_SOLO_CELLS);

    int bucket_count = profile->settings.count * builder->apps.count;
    g_autofree int *ends = g_new0(int, bucket_count + 1);
    g_autofree int *order = sort_rows(builder, ends, bucket_count);
    g_autofree int *cell_of_set = om_ints_filled(om_keys_count(&profile->app_sets), -1);
    g_autofree double *weight_of_set = g_new(double, om_keys_count(&profile->app_sets));
    averager state = {builder, 0, cell_of_set, weight_of_set, {0}};
    profile->cells = g_new(om_cell, builder->rows.count + 1);
    profile->first_cell = g_new0(int, bucket_count + 1);
    for (int b = 0, start = 0; b < bucket_count; start = ends[b++]) {
        if (!average_bucket(&state, order + start, ends[b] - start, error))
            return false;
        profile->first_cell[b + 1] = state.cell_count;
    }

    profile->app_has_rows = g_new(bool, builder->apps.count);
    for (int app = 0; app < builder->apps.count; app++)
        profile->app_has_rows[app] = builder->apps.at[app].unit != OM_FIELD_APP;
    average_watts(builder);
    om_outliers_warn(&state.outliers, builder);
    return true;
}
