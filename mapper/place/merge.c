/* Exact merging. */
#include "place/merge.h"

#include <oppmap/limits.h>

void om_merge_clear(om_merge *merge)
{
    om_problem_clear(&merge->coarse);
    g_free(merge->task_class);
    g_free(merge->node_class);
    g_free(merge->relaxed_rules);
    *merge = (om_merge){0};
}

void om_merge_begin(om_merge *merge, const om_problem *fine)
{
    *merge = (om_merge){.fine = fine,
                        .coarse.terms = fine->terms,
                        .task_class = om_ints_filled(fine->tasks.count, -1),
                        .node_class = om_ints_filled(fine->nodes.count, -1),
                        .exact = true};
}

void om_merge_join_tasks(om_merge *merge, int fine, int id, int level)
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
    if (task.worth != coarse->worth)
        coarse->worth += (task.worth - coarse->worth) * task.tasks / coarse->tasks;
    double promise = MIN(om_task_class_promise(coarse), om_task_class_promise(&task));
    coarse->shape.min_speed = MIN(coarse->shape.min_speed, task.shape.min_speed);
    coarse->lift = coarse->shape.min_speed - promise;
    coarse->floor += task.floor;
}

void om_merge_join_nodes(om_merge *merge, int fine, int id, om_node_class node)
{
    merge->node_class[fine] = id;
    node.nodes = 0;
    if (id == merge->coarse.nodes.count)
        om_vector_push(merge->coarse.nodes, node);
    merge->coarse.nodes.at[id].nodes += merge->fine->nodes.at[fine].nodes;
}

/* `levels` maps fine levels to coarse ones, or to -1 to leave their tasks out. */
static void merge_equal_tasks(om_merge *merge, const int *levels)
{
    bool counts_worth = !levels || merge->fine->terms.goal != OM_GOAL_COUNT;
    g_auto(om_keys) keys = {0};
    g_autofree int *last_of_app = om_ints_filled(merge->fine->terms.rates->app_count, -1);
    for (int c = 0; c < merge->fine->tasks.count; c++) {
        const om_task_class *task = &merge->fine->tasks.at[c];
        int level = levels ? levels[task->level] : task->level;
        if (task->tasks == 0 || level < 0)
            continue;
        struct {
            om_shape shape;
            double lift, worth;
            int level;
            int own; /* a floor is on one job's sum, which no other job may make up for */
        } key = {task->shape, task->lift, counts_worth ? task->worth : 0, level,
                 task->floor > 0 ? c : -1};
        /* Jobs of one app are mostly alike, which spares most of them the hashing. */
        int *id = &last_of_app[task->shape.app];
        if (!om_keys_is(&keys, *id, &key, sizeof key))
            *id = om_keys_add(&keys, &key, sizeof key);
        om_merge_join_tasks(merge, c, *id, level);
    }
}

/* A node class as it reads once tasks are merged. The first `resident_count` residents count. */
typedef struct {
    om_node_class node;
    om_resident residents[OM_MAX_SLOTS];
} node_key;

static void add_resident(node_key *key, om_resident resident)
{
    om_resident *residents = key->residents;
    int at = 0;
    while (at < key->node.resident_count && residents[at].id < resident.id)
        at++;
    if (at == key->node.resident_count || residents[at].id != resident.id) {
        memmove(residents + at + 1, residents + at,
                (key->node.resident_count++ - at) * sizeof resident);
        residents[at] = (om_resident){.id = resident.id};
    }
    residents[at].count += resident.count;
    residents[at].pinned += resident.pinned;
}

static void merge_equal_nodes(om_merge *merge)
{
    const om_problem *fine = merge->fine;
    g_auto(om_keys) keys = {0};
    g_autofree node_key *key = g_new(node_key, 1);
    for (int k = 0; k < fine->nodes.count; k++) {
        const om_node_class *node = &fine->nodes.at[k];
        key->node = *node;
        key->node.nodes = key->node.first_node = key->node.first_resident =
            key->node.resident_count = 0;
        for (int r = 0; r < node->resident_count; r++) {
            om_resident resident = fine->residents.at[node->first_resident + r];
            resident.id = merge->task_class[resident.id];
            if (resident.id >= 0)
                add_resident(key, resident);
            else
                key->node.fixed_moves += resident.count + OM_PINNED_MOVES * resident.pinned;
        }
        int id = om_keys_add(&keys, key,
                             offsetof(node_key, residents) +
                                 key->node.resident_count * sizeof(om_resident));
        key->node.first_resident = merge->coarse.residents.count;
        for (int r = 0; r < key->node.resident_count && id == merge->coarse.nodes.count; r++)
            om_vector_push(merge->coarse.residents, key->residents[r]);
        om_merge_join_nodes(merge, k, id, key->node);
    }
}

void om_merge_equal(om_merge *merge, const om_problem *fine)
{
    om_merge_begin(merge, fine);
    om_vector_append(merge->coarse.levels, fine->levels);
    merge_equal_tasks(merge, NULL);
    merge_equal_nodes(merge);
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

void om_merge_for_goal(om_merge *merge, const om_problem *fine)
{
    om_merge_begin(merge, fine);
    g_autofree int *levels = merge_levels(merge);
    merge_equal_tasks(merge, levels);
    merge_equal_nodes(merge);
}

om_mix om_merge_lift_mix(const om_merge *merge, om_mix fine, om_share *shares)
{
    om_mix lifted = {merge->node_class[fine.node_class], fine.setting, 0, shares};
    for (int i = 0; i < fine.size; i++) {
        om_share share = {merge->task_class[fine.shares[i].id], fine.shares[i].count};
        if (share.id >= 0)
            lifted.size = om_shares_add(shares, lifted.size, share);
    }
    return lifted;
}

void om_merge_lift(const om_merge *merge, const om_layout *fine, om_layout *coarse)
{
    g_auto(om_keys) index = {0};
    om_layout_reset(coarse);
    for (int g = 0; g < fine->groups.count; g++) {
        om_share shares[OM_MAX_SLOTS];
        om_mix lifted = om_merge_lift_mix(merge, om_layout_mix(fine, g), shares);
        if (lifted.size > 0)
            om_layout_merge(coarse, &index, lifted, fine->groups.at[g].nodes);
    }
}
