#include "place/lp/master.h"

#include <oppmap/limits.h>
#include <stdlib.h>

/* Worths are at most 1. A mild penalty keeps early prices sane; it is raised if it proves too
 * mild. */
static const double FIRST_PENALTY = 2;

enum {
    MOST_PATTERNS_PER_ROW = 3,
    KEPT_PATTERNS_PER_ROW = 2
};

/* Rows: one for each task class, one for each node class, then those that only some problems
 * need. */
static int node_row(const om_master *master, int node_class)
{
    return master->problem->tasks.count + node_class;
}

/* The part of the linear objective that no variable carries. */
static double objective_constant(const om_master *master)
{
    return om_problem_open_quota(master->problem) -
           master->prices.ratio * om_problem_empty_watts(master->problem);
}

static int add_column(om_master *master, double objective)
{
    if (master->cutoff_row >= 0 && objective != 0)
        om_lp_add_entry(master->lp, master->cutoff_row, objective);
    return om_lp_add_column(master->lp, objective);
}

static int add_artificial(om_master *master, int row, double coefficient)
{
    om_lp_add_entry(master->lp, row, coefficient);
    int column = om_lp_add_column(master->lp, -master->penalty);
    om_vector_push(master->artificials, column);
    return column;
}

/* A variable for the tasks that a level lacks, in units of `tasks`. */
static void add_missing(om_master *master, const om_level *level, int row, int tasks)
{
    int column = 0;
    if (level->role == OM_CLOSED) {
        column = add_artificial(master, row, tasks > 0 ? 1 : -1);
    } else {
        om_lp_add_entry(master->lp, row, tasks);
        column = add_column(master, level->role == OM_OPEN ? -abs(tasks) : 0);
    }
    if (level->role == OM_OPEN)
        om_vector_push(master->open_slacks, (om_share){column, abs(tasks)});
    om_lp_start_with(master->lp, column, row);
}

/* Where only part of a level is to be placed, a row says how many of its tasks wait. */
static void add_waiting(om_master *master)
{
    const om_problem *problem = master->problem;
    g_autofree int *level_row = om_ints_filled(problem->levels.count, -1);
    for (int l = 0; l < problem->levels.count; l++) {
        const om_level *level = &problem->levels.at[l];
        if (level->quota < level->tasks) {
            double waiting = level->tasks - level->quota;
            level_row[l] = om_lp_add_row(master->lp, waiting, waiting);
            add_missing(master, level, level_row[l], -1);
        }
    }
    for (int c = 0; c < problem->tasks.count; c++) {
        int l = problem->tasks.at[c].level;
        /* An all-or-none class waits as one, which in whole numbers is its rule. */
        int unit = om_problem_rules(problem, c)->all_or_none ? problem->tasks.at[c].tasks : 1;
        if (level_row[l] < 0) {
            add_missing(master, &problem->levels.at[l], c, unit);
            continue;
        }
        om_lp_add_entry(master->lp, c, unit);
        om_lp_add_entry(master->lp, level_row[l], unit);
        om_lp_start_with(master->lp, add_column(master, 0), c);
    }
}

static bool has_moves(const om_problem *problem, int node_class)
{
    return problem->nodes.at[node_class].resident_count > 0 ||
           problem->nodes.at[node_class].fixed_moves > 0;
}

static void add_rack_limits(om_master *master)
{
    const om_rack_cells *racks = &master->prices.racks;
    master->first_rack_row = om_lp_row_count(master->lp);
    for (int c = 0; c < master->problem->tasks.count; c++)
        for (int rack = 0; rack < racks->racks && racks->first[c] >= 0; rack++)
            om_lp_add_row(master->lp, -INFINITY,
                          om_problem_rules(master->problem, c)->max_per_rack);
}

/* Emptying a node with residents is not free, so each such node must take a pattern, if only the
 * empty one. */
static void add_moves(om_master *master)
{
    const om_problem *problem = master->problem;
    for (int k = 0; k < problem->nodes.count; k++)
        if (has_moves(problem, k))
            om_lp_start_with(master->lp, add_artificial(master, node_row(master, k), 1),
                             node_row(master, k));
    if (problem->terms.max_moves < OM_ANY_MOVES) {
        master->moves_row = om_lp_add_row(master->lp, -INFINITY, problem->terms.max_moves);
        add_artificial(master, master->moves_row, -1);
    }
}

static void add_floors(om_master *master)
{
    const om_problem *problem = master->problem;
    master->floor_row = om_ints_filled(problem->tasks.count, -1);
    for (int c = 0; c < problem->tasks.count; c++) {
        if (problem->tasks.at[c].floor > 0) {
            int row = master->floor_row[c] =
                om_lp_add_row(master->lp, problem->tasks.at[c].floor * (1 - OM_ROUNDING), INFINITY);
            om_lp_start_with(master->lp, add_artificial(master, row, 1), row);
        }
    }
}

static void add_cap(om_master *master)
{
    const om_problem *problem = master->problem;
    if (isinf(problem->terms.power_cap))
        return;
    double tasks = 1 + om_problem_total_quota(problem);
    double headroom =
        problem->terms.power_cap * (1 + OM_ROUNDING) - om_problem_empty_watts(problem);
    master->watt_unit = CLAMP(headroom / tasks, 0.1, 100);
    master->cap_row = om_lp_add_row(master->lp, -INFINITY, headroom / master->watt_unit);
    add_artificial(master, master->cap_row, -1);
}

static bool add_pattern(om_master *master, om_mix mix);

om_master *om_master_new(const om_problem *problem, om_run *run, double ratio, double cutoff)
{
    om_master *master = g_new(om_master, 1);
    *master = (om_master){.problem = problem,
                          .lp = om_lp_new(&run->deadline, &run->glpk_failed),
                          .penalty = FIRST_PENALTY,
                          .cap_row = -1,
                          .moves_row = -1,
                          .cutoff_row = -1};
    om_prices_init(&master->prices, problem);
    master->prices.ratio = ratio;
    for (int c = 0; c < problem->tasks.count; c++)
        om_lp_add_row(master->lp, problem->tasks.at[c].tasks, problem->tasks.at[c].tasks);
    for (int k = 0; k < problem->nodes.count; k++)
        om_lp_add_row(master->lp,
                      has_moves(problem, k) ? (double)problem->nodes.at[k].nodes : -INFINITY,
                      problem->nodes.at[k].nodes);
    if (isfinite(cutoff))
        master->cutoff_row =
            om_lp_add_row(master->lp, cutoff - objective_constant(master), INFINITY);
    add_waiting(master);
    add_floors(master);
    add_cap(master);
    add_rack_limits(master);
    add_moves(master);
    master->first_pattern_column = om_lp_column_count(master->lp);
    for (int k = 0; k < problem->nodes.count; k++)
        if (has_moves(problem, k))
            add_pattern(master, (om_mix){.node_class = k});
    return master;
}

void om_master_free(om_master *master)
{
    if (!master)
        return;
    om_lp_free(master->lp);
    om_layout_clear(&master->pool);
    om_keys_clear(&master->pool_index);
    g_free(master->is_active.at);
    g_free(master->patterns.at);
    g_free(master->artificials.at);
    g_free(master->open_slacks.at);
    g_free(master->floor_row);
    om_prices_clear(&master->prices);
    g_free(master);
}

static double pattern_objective(const om_master *master, om_score score)
{
    return master->prices.value * score.value - master->prices.ratio * score.watts;
}

static bool add_pattern(om_master *master, om_mix mix)
{
    om_pattern pattern = {.mix = om_layout_merge(&master->pool, &master->pool_index, mix, 0)};
    double speeds[OM_MAX_SLOTS];
    if (pattern.mix == master->is_active.count)
        om_vector_push(master->is_active, false);
    if (master->is_active.at[pattern.mix] ||
        om_problem_score(master->problem, mix, &pattern.score, speeds) ||
        pattern.score.moves > master->problem->terms.max_moves)
        return false;

    om_lp_add_entry(master->lp, node_row(master, mix.node_class), 1);
    if (master->cap_row >= 0)
        om_lp_add_entry(master->lp, master->cap_row, pattern.score.watts / master->watt_unit);
    if (master->moves_row >= 0)
        om_lp_add_entry(master->lp, master->moves_row, pattern.score.moves);
    for (int i = 0; i < mix.size; i++) {
        om_share share = mix.shares[i];
        int cell = om_rack_cell(&master->prices.racks, mix.node_class, share.id);
        om_lp_add_entry(master->lp, share.id, share.count);
        if (cell >= 0)
            om_lp_add_entry(master->lp, master->first_rack_row + cell, share.count);
        if (master->floor_row[share.id] >= 0)
            om_lp_add_entry(master->lp, master->floor_row[share.id], share.count * speeds[i]);
    }
    add_column(master, pattern_objective(master, pattern.score));
    om_vector_push(master->patterns, pattern);
    return master->is_active.at[pattern.mix] = true;
}

int om_master_add(om_master *master, const om_layout *mixes)
{
    int added = 0;
    for (int g = 0; g < mixes->groups.count; g++)
        added += add_pattern(master, om_layout_mix(mixes, g));
    return added;
}

void om_master_prune(om_master *master)
{
    int rows = om_lp_row_count(master->lp) + 8;
    int count = master->patterns.count;
    if (count <= MOST_PATTERNS_PER_ROW * rows)
        return;
    g_autofree double *costs = g_new(double, count);
    for (int p = 0; p < count; p++)
        costs[p] = om_lp_reduced_cost(master->lp, master->first_pattern_column + p);
    qsort(costs, count, sizeof *costs, om_compare_falling);
    double limit = MIN(costs[(size_t)KEPT_PATTERNS_PER_ROW * rows], -1e-6);

    om_ints dropped = {0};
    master->patterns.count = 0;
    for (int p = 0; p < count; p++) {
        om_pattern pattern = master->patterns.at[p];
        int column = master->first_pattern_column + p;
        if (om_lp_reduced_cost(master->lp, column) < limit &&
            master->pool.groups.at[pattern.mix].size > 0) {
            om_vector_push(dropped, column);
            master->is_active.at[pattern.mix] = false;
        } else {
            master->patterns.at[master->patterns.count++] = pattern;
        }
    }
    om_lp_remove_columns(master->lp, &dropped);
    g_free(dropped.at);
}

void om_master_set_ratio(om_master *master, double ratio)
{
    master->prices.ratio = ratio;
    for (int p = 0; p < master->patterns.count; p++)
        om_lp_set_objective(master->lp, master->first_pattern_column + p,
                            pattern_objective(master, master->patterns.at[p].score));
}

void om_master_set_penalty(om_master *master, double penalty)
{
    master->penalty = penalty;
    for (int i = 0; i < master->artificials.count; i++)
        om_lp_set_objective(master->lp, master->artificials.at[i], -penalty);
}

void om_master_hold(om_master *master, int pattern, int least, bool may_grow)
{
    om_lp_set_range(master->lp, master->first_pattern_column + pattern, least,
                    may_grow ? INFINITY : (double)least);
}

static void read_prices(om_master *master)
{
    om_prices *prices = &master->prices;
    for (int c = 0; c < master->problem->tasks.count; c++) {
        prices->task[c] = om_lp_dual(master->lp, c);
        if (master->floor_row[c] >= 0)
            prices->speed[c] = fmax(0, -om_lp_dual(master->lp, master->floor_row[c]));
    }
    for (int k = 0; k < master->problem->nodes.count; k++)
        prices->node[k] = fmax(has_moves(master->problem, k) ? -INFINITY : 0,
                               om_lp_dual(master->lp, node_row(master, k)));
    for (int cell = 0; cell < prices->racks.count; cell++)
        prices->rack[cell] = fmax(0, om_lp_dual(master->lp, master->first_rack_row + cell));
    if (master->moves_row >= 0)
        prices->move = fmax(0, om_lp_dual(master->lp, master->moves_row));
    if (master->cap_row >= 0)
        prices->cap = fmax(0, om_lp_dual(master->lp, master->cap_row)) / master->watt_unit;
}

bool om_master_solve(om_master *master)
{
    if (om_lp_solve(master->lp) != OM_LP_OPTIMAL)
        return false;
    master->total = (om_score){.watts = om_problem_empty_watts(master->problem)};
    for (int p = 0; p < master->patterns.count; p++) {
        om_pattern *pattern = &master->patterns.at[p];
        pattern->nodes = om_lp_value(master->lp, master->first_pattern_column + p);
        om_score_add(&master->total, pattern->score, pattern->nodes);
    }
    master->placed = om_problem_open_quota(master->problem);
    for (int i = 0; i < master->open_slacks.count; i++)
        master->placed -=
            master->open_slacks.at[i].count * om_lp_value(master->lp, master->open_slacks.at[i].id);
    master->shortfall = 0;
    for (int i = 0; i < master->artificials.count; i++)
        master->shortfall += om_lp_value(master->lp, master->artificials.at[i]);
    read_prices(master);
    return true;
}

double om_master_objective(const om_master *master)
{
    return pattern_objective(master, master->total) + master->placed;
}

double om_master_solve_integer(om_master *master, double slack, double work, om_layout *layout)
{
    for (int column = 0; column < om_lp_column_count(master->lp); column++)
        om_lp_set_integer(master->lp, column);
    for (int i = 0; i < master->artificials.count; i++)
        om_lp_set_range(master->lp, master->artificials.at[i], 0, 0);
    om_mip_result result = om_lp_solve_integer(master->lp, slack, work);
    om_layout_reset(layout);
    for (int p = 0; p < master->patterns.count && result.found; p++) {
        int nodes = (int)lround(om_lp_integer_value(master->lp, master->first_pattern_column + p));
        if (nodes > 0)
            om_layout_add(layout, om_master_mix(master, p), nodes);
    }
    return result.bound + objective_constant(master);
}

void om_master_used_mixes(const om_master *master, om_layout *mixes)
{
    om_layout_reset(mixes);
    for (int p = 0; p < master->patterns.count; p++)
        if (master->patterns.at[p].nodes > 0)
            om_layout_add(mixes, om_master_mix(master, p), 1);
}
