#include "profile/outliers.h"

/* A row is an outlier if it is this far from its cell's median, both as a ratio and in median
 * absolute deviations. Of two rows neither is the odd one, so they must differ by more. */
static const double LEAST_RATIO = 1.25;
static const double LEAST_DEVIATIONS = 5;
static const double LEAST_RATIO_OF_TWO = 2;

static int compare_rows(const void *a, const void *b)
{
    const om_row *x = a;
    const om_row *y = b;
    if (x->corunners != y->corunners)
        return OM_COMPARE(x->corunners, y->corunners);
    return x->rate != y->rate ? OM_COMPARE(x->rate, y->rate) : OM_COMPARE(x->line, y->line);
}

/* `rows` are those of one cell, sorted by rate. */
static void search_cell(om_outliers *outliers, const om_row *rows, int count)
{
    double median = rows[count / 2].rate;
    g_autofree double *distances = g_new(double, count);
    for (int i = 0; i < count; i++)
        distances[i] = fabs(rows[i].rate - median);
    qsort(distances, count, sizeof *distances, om_compare_falling);
    for (int i = 0; i < count; i++) {
        double ratio = MAX(rows[i].rate / median, median / rows[i].rate);
        if (ratio <= (count == 2 ? LEAST_RATIO_OF_TWO : LEAST_RATIO) ||
            fabs(rows[i].rate - median) <= LEAST_DEVIATIONS * distances[count / 2])
            continue;
        outliers->count++;
        if (ratio > outliers->worst_ratio)
            *outliers = (om_outliers){outliers->count, rows[i], ratio, median};
    }
}

/* One outlier gives a cell about this spread or more, so tighter cells need no sorting. */
static bool may_have_outlier(const om_cell *cell)
{
    return cell->count > 1 && cell->spread * sqrt(cell->count) > (1 - 1 / LEAST_RATIO) / 2;
}

void om_outliers_find(om_outliers *outliers, const om_profile_builder *builder, const int *rows,
                      int count, om_cell_span cells)
{
    if (cells.end - cells.first == count)
        return;
    while (cells.first < cells.end && !may_have_outlier(cells.first))
        cells.first++;
    if (cells.first == cells.end)
        return;
    g_autofree om_row *sorted = g_new(om_row, count);
    for (int i = 0; i < count; i++)
        sorted[i] = builder->rows.at[rows[i]];
    qsort(sorted, count, sizeof *sorted, compare_rows);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].corunners == sorted[first].corunners)
            end++;
        if (end - first > 1 && sorted[first].rate > 0)
            search_cell(outliers, sorted + first, end - first);
    }
}

void om_outliers_warn(const om_outliers *outliers, const om_profile_builder *builder)
{
    if (outliers->count == 0)
        return;
    const om_row *row = &outliers->worst;
    g_autofree char *where = om_profile_describe(
        builder->profile, builder->clocks.at[row->clock].setting, row->corunners);
    g_autofree char *others =
        outliers->count > 1 ? g_strdup_printf("; %d repeats lie far out in all", outliers->count)
                            : g_strdup("");
    om_warn_at(
        builder->cluster->warnings,
        om_profile_builder_at(builder, builder->apps.at[row->app].unit, row->line),
        "this repeat of '%s' on %s is %.3g times as fast as is usual for it, and is averaged "
        "in all the same%s",
        om_names_get(&builder->profile->app_names, row->app), where,
        row->rate / outliers->usual_rate, others);
}
