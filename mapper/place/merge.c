#include "place/merge.h"

#include <oppmap/limits.h>
#include <stdlib.h>

/* GLPK slows sharply with rows, and each task class is a row. */
enum { MOST_EXACT_CLASSES = 500, RELAXED_CLASSES = 300 };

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
    coarse->min_speed = MIN(coarse->min_speed, task.min_speed);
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
        /* A floor is on one job's sum, which no other job may make up for. */
        double key[] = {task->app + (double)OM_MAX_JOBS * level, counts_worth ? task->worth : 0,
                        task->floor > 0 ? -1.0 - c : task->min_speed};
        join(merge, c, om_keys_add(&keys, key, sizeof key), level);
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
    int family; /* those of one app and coarse level, which may merge */
    double demand, worth;
} relative;

static int compare_relatives(const void *a, const void *b)
{
    const relative *x = a;
    const relative *y = b;
    if (x->family != y->family)
        return OM_COMPARE(x->family, y->family);
    if (x->demand != y->demand)
        return OM_COMPARE(x->demand, y->demand);
    return x->worth != y->worth ? OM_COMPARE(x->worth, y->worth) : OM_COMPARE(x->fine, y->fine);
}

static bool differ(const relative *x, const relative *y)
{
    return x->demand != y->demand || x->worth != y->worth;
}

/* Cuts one sorted family into at most `parts` classes with about as many distinct kinds in each. */
static void merge_family(om_merge *merge, const relative *family, int count, int parts, int level)
{
    int kinds = 1;
    for (int i = 1; i < count; i++)
        kinds += differ(&family[i - 1], &family[i]);
    int first = merge->coarse.tasks.count;
    for (int i = 0, kind = 0; i < count; i++) {
        kind += i > 0 && differ(&family[i - 1], &family[i]);
        join(merge, family[i].fine, first + (int)((gint64)kind * MIN(parts, kinds) / kinds), level);
    }
}

static void merge_like_tasks(om_merge *merge, const int *levels)
{
    const om_problem *fine = merge->fine;
    g_auto(om_keys) families = {0};
    g_autofree relative *relatives = g_new(relative, fine->tasks.count);
    int count = 0;
    for (int c = 0; c < fine->tasks.count; c++) {
        const om_task_class *task = &fine->tasks.at[c];
        int key[] = {task->app, levels[task->level]};
        if (merge->task_class[c] >= 0)
            relatives[count++] =
                (relative){c, om_keys_add(&families, key, sizeof key), task->min_speed, fine->terms.goal == OM_GOAL_COUNT ? 0 : task->worth};
    }
    qsort(relatives, count, sizeof *relatives, compare_relatives);

    int parts = MAX(1, RELAXED_CLASSES / om_keys_count(&families));
    merge->coarse.tasks.count = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && relatives[end].family == relatives[first].family)
            end++;
        merge_family(merge, relatives + first, end - first, parts,
                     levels[fine->tasks.at[relatives[first].fine].level]);
    }
}

/* A coarse class has its tasks' mean worth. A fine layout gains on that where it gives the worthier
 * tasks the higher speeds, and at most by giving them the highest and the others the lowest. */
static double find_value_slack(const om_merge *merge)
{
    const om_problem *coarse = &merge->coarse;
    double slack = 0;
    for (int c = 0; c < merge->fine->tasks.count; c++) {
        if (merge->task_class[c] < 0)
            continue;
        const om_task_class *task = &merge->fine->tasks.at[c];
        const om_task_class *mean = &coarse->tasks.at[merge->task_class[c]];
        double lowest = mean->level == OM_CLOSED ? mean->min_speed : 0;
        if (task->worth > mean->worth)
            slack += task->tasks * (task->worth - mean->worth) *
                     (om_problem_peak_speed(coarse, mean) - lowest);
    }
    return slack;
}

void om_merge_for_lp(om_merge *merge, const om_problem *fine)
{
    begin(merge, fine);
    g_autofree int *levels = merge_levels(merge);
    merge_equal_tasks(merge, levels);
    int exact_count = merge->coarse.tasks.count;
    if (exact_count <= MOST_EXACT_CLASSES)
        return;
    merge_like_tasks(merge, levels);
    merge->exact = merge->coarse.tasks.count == exact_count;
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
