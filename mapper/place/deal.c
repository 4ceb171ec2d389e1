/* Hands the places that a coarse layout gives a class to the fine classes that were merged in it.
 */
#include <oppmap/limits.h>
#include <stdlib.h>

#include "place/merge.h"

/* Fine classes in line, grouped by their coarse class. */
typedef struct {
    int *fine;
    int *amount; /* of tasks or nodes, for each place in the line */
    int *first;  /* for each coarse class */
} line;

/* A point in a line. */
typedef struct {
    int place, used;
} cursor;

static line line_new(const int *coarse_of, int fine_count, int coarse_count)
{
    line made = {g_new0(int, fine_count + 1), g_new0(int, fine_count + 1),
                 g_new0(int, coarse_count + 2)};
    for (int f = 0; f < fine_count; f++)
        made.first[coarse_of[f] + 2] += coarse_of[f] >= 0;
    for (int c = 0; c < coarse_count; c++)
        made.first[c + 2] += made.first[c + 1];
    for (int f = 0; f < fine_count; f++)
        if (coarse_of[f] >= 0)
            made.fine[made.first[coarse_of[f] + 1]++] = f;
    return made;
}

static void line_clear(line *done)
{
    g_free(done->fine);
    g_free(done->amount);
    g_free(done->first);
}

static int left_at(const line *queue, cursor at)
{
    return queue->amount[at.place] - at.used;
}

static void advance(const line *queue, cursor *at, int amount)
{
    at->used += amount;
    while (at->used > 0 && at->used >= queue->amount[at->place])
        at->used -= queue->amount[at->place++];
}

static gint compare_claims(gconstpointer a, gconstpointer b, gpointer problem)
{
    const om_task_class *x = &((const om_problem *)problem)->tasks.at[*(const int *)a];
    const om_task_class *y = &((const om_problem *)problem)->tasks.at[*(const int *)b];
    double x_needs = om_task_class_demand(x);
    double y_needs = om_task_class_demand(y);
    return x_needs != y_needs ? OM_COMPARE(y_needs, x_needs) : OM_COMPARE(y->worth, x->worth);
}

static line line_up_tasks(const om_merge *merge)
{
    const om_problem *fine = merge->fine;
    int coarse_count = merge->coarse.tasks.count;
    line tasks = line_new(merge->task_class, fine->tasks.count, coarse_count);
    for (int c = 0; c < coarse_count && !merge->exact; c++)
        g_qsort_with_data(tasks.fine + tasks.first[c], tasks.first[c + 1] - tasks.first[c],
                          sizeof(int), compare_claims, (gpointer)fine);
    for (int place = 0; place < tasks.first[coarse_count]; place++)
        tasks.amount[place] = fine->tasks.at[tasks.fine[place]].tasks;
    return tasks;
}

static line line_up_nodes(const om_merge *merge)
{
    const om_problem *fine = merge->fine;
    line nodes = line_new(merge->node_class, fine->nodes.count, merge->coarse.nodes.count);
    for (int place = 0; place < fine->nodes.count; place++)
        nodes.amount[place] = fine->nodes.at[nodes.fine[place]].nodes;
    return nodes;
}

typedef struct {
    int share, tasks;
    double speed;
} opening;

static int compare_openings(const void *a, const void *b)
{
    const opening *x = a;
    const opening *y = b;
    return x->speed != y->speed ? OM_COMPARE(y->speed, x->speed) : OM_COMPARE(x->share, y->share);
}

/* For each share of the layout, where in the line its tasks start. The fastest places go to the
 * head of the line, which is where the tasks that need or are worth the most stand. */
static cursor *allot(const om_merge *merge, const om_layout *coarse, const line *tasks)
{
    g_autofree opening *openings = g_new0(opening, coarse->shares.count + 1);
    for (int g = 0; g < coarse->groups.count; g++) {
        const om_group *group = &coarse->groups.at[g];
        om_mix mix = om_layout_mix(coarse, g);
        om_score score;
        double speeds[OM_MAX_SLOTS];
        bool ranked = !merge->exact && !om_problem_score(&merge->coarse, mix, &score, speeds);
        for (int i = 0; i < mix.size; i++)
            openings[group->first_share + i] = (opening){
                group->first_share + i, group->nodes * mix.shares[i].count, ranked ? speeds[i] : 0};
    }
    if (!merge->exact)
        qsort(openings, coarse->shares.count, sizeof *openings, compare_openings);

    g_autofree cursor *heads = g_new0(cursor, merge->coarse.tasks.count + 1);
    for (int c = 0; c < merge->coarse.tasks.count; c++)
        heads[c] = (cursor){tasks->first[c], 0};
    cursor *starts = g_new0(cursor, coarse->shares.count + 1);
    for (int i = 0; i < coarse->shares.count; i++) {
        cursor *head = &heads[coarse->shares.at[openings[i].share].id];
        starts[openings[i].share] = *head;
        advance(tasks, head, openings[i].tasks);
    }
    return starts;
}

/* Deals up to `nodes` nodes that come out alike, and returns how many. */
static int deal_alike(const line *tasks, cursor *cursors, om_mix mix, int nodes, om_layout *fine)
{
    for (int i = 0; i < mix.size; i++)
        nodes = MIN(nodes, MAX(1, left_at(tasks, cursors[i]) / mix.shares[i].count));
    om_share shares[OM_MAX_SLOTS];
    int size = 0;
    for (int i = 0; i < mix.size; i++) {
        for (int needed = mix.shares[i].count; needed > 0;) {
            om_share taken = {tasks->fine[cursors[i].place],
                              MIN(needed, left_at(tasks, cursors[i]))};
            size = om_shares_add(shares, size, taken);
            advance(tasks, &cursors[i], taken.count * nodes);
            needed -= taken.count;
        }
    }
    om_layout_add(fine, (om_mix){mix.node_class, mix.setting, size, shares}, nodes);
    return nodes;
}

void om_merge_deal(const om_merge *merge, const om_layout *coarse, om_layout *fine)
{
    line tasks = line_up_tasks(merge);
    line nodes = line_up_nodes(merge);
    g_autofree cursor *task_cursors = allot(merge, coarse, &tasks);
    g_autofree cursor *node_cursors = g_new0(cursor, merge->coarse.nodes.count + 1);
    for (int k = 0; k < merge->coarse.nodes.count; k++)
        node_cursors[k] = (cursor){nodes.first[k], 0};

    om_layout_reset(fine);
    for (int g = 0; g < coarse->groups.count; g++) {
        const om_group *group = &coarse->groups.at[g];
        om_mix mix = om_layout_mix(coarse, g);
        cursor *node = &node_cursors[group->node_class];
        for (int left = group->nodes; left > 0;) {
            mix.node_class = nodes.fine[node->place];
            int dealt = deal_alike(&tasks, task_cursors + group->first_share, mix,
                                   MIN(left, left_at(&nodes, *node)), fine);
            advance(&nodes, node, dealt);
            left -= dealt;
        }
    }
    line_clear(&tasks);
    line_clear(&nodes);
}
