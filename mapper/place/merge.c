#include "place/merge.h"

#include <oppmap/limits.h>
#include <stdlib.h>

/* GLPK slows sharply with rows, and each task class and floor is a row. */
enum {
    MOST_EXACT_ROWS = 700,
    RELAXED_ROWS = 300,
    MOST_LEVELS = 6
};

void om_merge_clear(om_merge *merge)
{
    om_problem_clear(&merge->coarse);
    g_free(merge->task_class);
    g_free(merge->node_class);
    *merge = (om_merge){0};
}

static void merge_nodes(om_merge *merge)
{
    const om_problem *fine = merge->fine;
    g_autofree int *class_of_machine =
        om_ints_filled(fine->terms.rates->input->cluster.machines.count, -1);
    merge->node_class = g_new(int, fine->nodes.count + 1);
    for (int k = 0; k < fine->nodes.count; k++) {
        int *coarse = &class_of_machine[fine->nodes.at[k].machine];
        if (*coarse < 0) {
            *coarse = merge->coarse.nodes.count;
            om_vector_push(merge->coarse.nodes, (om_node_class){fine->nodes.at[k].machine, 0});
        }
        merge->coarse.nodes.at[*coarse].nodes += fine->nodes.at[k].nodes;
        merge->node_class[k] = *coarse;
    }
}

static void begin(om_merge *merge, const om_problem *fine)
{
    *merge = (om_merge){.fine = fine, .coarse.terms = fine->terms, .exact = true};
    merge->task_class = om_ints_filled(fine->tasks.count, -1);
    merge_nodes(merge);
}

/* Adds a fine class to the coarse class with this id, which may be new. */
static void join(om_merge *merge, int fine, int id, int level)
{
    om_task_class task = merge->fine->tasks.at[fine];
    merge->task_class[fine] = id;
    task.level = level;
    if (id == merge->coarse.tasks.count) {
        om_vector_push(merge->coarse.tasks, task);
        return;
    }
    om_task_class *coarse = &merge->coarse.tasks.at[id];
    coarse->tasks += task.tasks;
    coarse->worth += (task.worth - coarse->worth) * task.tasks / coarse->tasks;
    coarse->shape.min_speed = MIN(coarse->shape.min_speed, task.shape.min_speed);
    coarse->floor += task.floor;
}

/* `levels` maps fine levels to coarse ones, or to -1 to leave their tasks out. */
static void merge_equal_tasks(om_merge *merge, const int *levels)
{
    bool counts_worth = !levels || merge->fine->terms.goal != OM_GOAL_COUNT;
    g_auto(om_keys) keys = {0};
    for (int c = 0; c < merge->fine->tasks.count; c++) {
        const om_task_class *task = &merge->fine->tasks.at[c];
        int level = levels ? levels[task->level] : task->level;
        if (task->tasks == 0 || level < 0)
            continue;
        struct {
            om_shape shape;
            double worth;
            int level;
            int own; /* a floor is on one job's sum, which no other job may make up for */
        } key = {task->shape, counts_worth ? task->worth : 0, level, task->floor > 0 ? c : -1};
        join(merge, c, om_keys_add(&keys, &key, sizeof key), level);
    }
}

void om_merge_equal(om_merge *merge, const om_problem *fine)
{
    begin(merge, fine);
    merge_equal_tasks(merge, NULL);
    om_vector_append(merge->coarse.levels, fine->levels);
}

/* Priority no longer tells tasks apart once all of them, or none, are to be placed. Whole
 * levels merge into the one that is numbered as their role. */
static int *merge_levels(om_merge *merge)
{
    const om_problem *fine = merge->fine;
    int *levels = om_ints_filled(fine->levels.count, -1);
    for (om_level_role role = OM_CLOSED; role <= OM_SPARE; role++)
        om_vector_push(merge->coarse.levels, (om_level){.role = role});
    for (int l = 0; l < fine->levels.count; l++) {
        om_level level = fine->levels.at[l];
        if (level.quota == level.tasks) {
            levels[l] = (int)level.role;
            merge->coarse.levels.at[levels[l]].tasks += level.tasks;
            merge->coarse.levels.at[levels[l]].quota += level.quota;
        } else if (level.quota > 0) {
            levels[l] = merge->coarse.levels.count;
            om_vector_push(merge->coarse.levels, level);
        }
    }
    return levels;
}

typedef struct {
    int fine;
    int family; /* those that are to merge, as far as is decided yet */
    double key;
} relative;

static int compare_relatives(const void *a, const void *b)
{
    const relative *x = a;
    const relative *y = b;
    if (x->family != y->family)
        return OM_COMPARE(x->family, y->family);
    return x->key != y->key ? OM_COMPARE(x->key, y->key) : OM_COMPARE(x->fine, y->fine);
}

/* Cuts each family into at most `parts` by key, with about as many distinct keys in each. Leaves
 * the relatives sorted by their new families, and returns how many those are. */
static int cut_families(relative *relatives, int count, int parts)
{
    qsort(relatives, count, sizeof *relatives, compare_relatives);
    int families = 0;
    for (int first = 0, end = 1; first < count; first = end++) {
        int keys = 1;
        for (; end < count && relatives[end].family == relatives[first].family; end++)
            keys += relatives[end].key != relatives[end - 1].key;
        int cuts = CLAMP(parts, 1, keys);
        for (int i = first, key = 0; i < end; i++) {
            key += i > first && relatives[i].key != relatives[i - 1].key;
            relatives[i].family = families + (int)((gint64)key * cuts / keys);
        }
        families += cuts;
    }
    return families;
}

/* Many partial levels would each need classes of their own, so they share one quota instead. */
static int *pool_levels(om_merge *merge)
{
    const om_problem *fine = merge->fine;
    int *levels = g_new(int, fine->levels.count);
    for (int l = 0; l < fine->levels.count; l++) {
        om_level level = fine->levels.at[l];
        levels[l] = l;
        if (l < MOST_LEVELS) {
            om_vector_push(merge->coarse.levels, level);
            continue;
        }
        for (om_level_role role = OM_CLOSED; l == MOST_LEVELS && role <= OM_SPARE; role++)
            om_vector_push(merge->coarse.levels, (om_level){.role = role});
        levels[l] = MOST_LEVELS + (int)level.role;
        merge->coarse.levels.at[levels[l]].tasks += level.tasks;
        merge->coarse.levels.at[levels[l]].quota += level.quota;
    }
    return levels;
}

/* Tasks of one app merge. Telling worths apart comes first, as that tightens the bound the most. */
static void merge_like_tasks(om_merge *merge, int class_count)
{
    const om_problem *fine = merge->fine;
    int count = fine->tasks.count;
    g_autofree int *levels = pool_levels(merge);
    g_auto(om_keys) families = {0};
    g_autofree relative *relatives = g_new(relative, count);
    for (int c = 0; c < count; c++) {
        const om_task_class *task = &fine->tasks.at[c];
        int key[] = {task->shape.app, levels[task->level], task->floor > 0};
        relatives[c] = (relative){c, om_keys_add(&families, key, sizeof key),
                                  fine->terms.goal == OM_GOAL_COUNT ? 0 : task->worth};
    }
    int by_worth = cut_families(relatives, count, class_count / MAX(om_keys_count(&families), 1));
    for (int i = 0; i < count; i++)
        relatives[i].key = om_task_class_demand(&fine->tasks.at[relatives[i].fine]);
    cut_families(relatives, count, class_count / MAX(by_worth, 1));
    for (int i = 0; i < count; i++)
        join(merge, relatives[i].fine, relatives[i].family,
             levels[fine->tasks.at[relatives[i].fine].level]);
}

/* A coarse class has its tasks' mean worth. A fine layout gains on that where it gives the worthier
 * tasks the higher speeds, and at most by giving them the highest and the others the lowest. */
static double find_value_slack(const om_merge *merge)
{
    const om_problem *coarse = &merge->coarse;
    double slack = 0;
    for (int c = 0; c < merge->fine->tasks.count; c++) {
        const om_task_class *task = &merge->fine->tasks.at[c];
        const om_task_class *mean = &coarse->tasks.at[merge->task_class[c]];
        double lowest = mean->level == OM_CLOSED ? mean->shape.min_speed : 0;
        if (task->worth > mean->worth)
            slack += task->tasks * (task->worth - mean->worth) *
                     (om_problem_peak_speed(coarse, mean) - lowest);
    }
    return slack;
}

void om_merge_for_goal(om_merge *merge, const om_problem *fine)
{
    begin(merge, fine);
    g_autofree int *levels = merge_levels(merge);
    merge_equal_tasks(merge, levels);
}

static int count_rows(const om_problem *problem)
{
    int rows = problem->tasks.count;
    for (int c = 0; c < problem->tasks.count; c++)
        rows += problem->tasks.at[c].floor > 0 ? 2 : 0; /* dense, and slower than the others */
    return rows;
}

bool om_merge_is_small(const om_problem *problem)
{
    return count_rows(problem) <= MOST_EXACT_ROWS;
}

void om_merge_for_lp(om_merge *merge, const om_problem *fine)
{
    if (om_merge_is_small(fine)) {
        om_merge_equal(merge, fine);
        return;
    }
    begin(merge, fine);
    merge_like_tasks(merge, (int)((gint64)RELAXED_ROWS * fine->tasks.count / count_rows(fine)));
    merge->exact =
        merge->coarse.tasks.count == fine->tasks.count && fine->levels.count <= MOST_LEVELS;
    merge->value_slack = fine->terms.goal == OM_GOAL_COUNT ? 0 : find_value_slack(merge);
}

void om_merge_lift(const om_merge *merge, const om_layout *fine, om_layout *coarse)
{
    g_auto(om_keys) index = {0};
    om_layout_reset(coarse);
    for (int g = 0; g < fine->groups.count; g++) {
        om_mix mix = om_layout_mix(fine, g);
        om_share shares[OM_MAX_SLOTS];
        int size = 0;
        for (int i = 0; i < mix.size; i++) {
            om_share share = {merge->task_class[mix.shares[i].id], mix.shares[i].count};
            if (share.id >= 0)
                size = om_shares_add(shares, size, share);
        }
        om_mix lifted = {merge->node_class[mix.node_class], mix.setting, size, shares};
        if (size > 0)
            om_layout_merge(coarse, &index, lifted, fine->groups.at[g].nodes);
    }
}
