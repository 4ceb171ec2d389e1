/* Hands the places that a coarse layout gives a class to the fine classes that were merged in
 * it. */
#include <oppmap/limits.h>
#include <stdlib.h>

#include "base/buckets.h"
#include "place/merge.h"

/* Fine classes in line, under their coarse class. */
typedef struct {
    om_buckets fine;
    int *amount; /* of tasks or nodes, for each place in the line */
} line;

/* A point in a line. */
typedef struct {
    int place, used;
} cursor;

static line line_new(const int *coarse_of, const int *amounts, int fine_count, int coarse_count)
{
    line made = {.amount = g_new0(int, fine_count + 1)};
    for (int f = 0; f < fine_count; f++)
        if (coarse_of[f] >= 0 && amounts[f] > 0)
            om_buckets_put(&made.fine, coarse_of[f], f);
    om_buckets_sort(&made.fine, coarse_count);
    return made;
}

/* Once the line is in order. Returns a cursor at the head of each coarse class; the caller frees
 * them. */
static cursor *line_start(const line *queue, const int *amounts, int coarse_count)
{
    cursor *heads = g_new0(cursor, coarse_count + 1);
    for (int place = 0; place < queue->fine.first[coarse_count]; place++)
        queue->amount[place] = amounts[queue->fine.items[place]];
    for (int c = 0; c < coarse_count; c++)
        heads[c].place = queue->fine.first[c];
    return heads;
}

static void line_clear(line *done)
{
    om_buckets_clear(&done->fine);
    g_free(done->amount);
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

/* The coarse layout on fine node classes. Each group's residents that stay are in `kept`, and the
 * places still to fill in `open`. */
typedef struct {
    const om_merge *merge;
    om_layout kept, open;
    om_doubles speeds; /* of each open share, where the merge is not exact */
    int *tasks_left;   /* of each fine class */
} dealer;

static void seat(dealer *state, om_mix mix, const double *speeds, int nodes)
{
    const om_problem *fine = state->merge->fine;
    const om_node_class *node = &fine->nodes.at[mix.node_class];
    om_share open[OM_MAX_SLOTS];
    om_share kept[OM_MAX_SLOTS];
    int kept_count = 0;
    memcpy(open, mix.shares, mix.size * sizeof *open);
    for (int pass = 0; pass < 2; pass++) {
        for (int r = 0; r < node->resident_count; r++) {
            om_resident resident = fine->residents.at[node->first_resident + r];
            int i = 0;
            while (i < mix.size && open[i].id != state->merge->task_class[resident.id])
                i++;
            int claim = pass == 0 ? resident.pinned : resident.count - resident.pinned;
            int count = i < mix.size
                            ? MIN(MIN(claim, open[i].count), state->tasks_left[resident.id] / nodes)
                            : 0;
            if (count == 0)
                continue;
            open[i].count -= count;
            state->tasks_left[resident.id] -= count * nodes;
            kept_count = om_shares_add(kept, kept_count, (om_share){resident.id, count});
        }
    }
    om_layout_add(&state->kept, (om_mix){mix.node_class, mix.setting, kept_count, kept}, nodes);
    om_layout_add(&state->open, (om_mix){mix.node_class, mix.setting, mix.size, open}, nodes);
    for (int i = 0; i < mix.size && speeds; i++)
        om_vector_push(state->speeds, speeds[i]);
}

static void deal_nodes(dealer *state, const om_layout *coarse)
{
    const om_merge *merge = state->merge;
    g_autofree int *amounts = g_new0(int, merge->fine->nodes.count + 1);
    for (int k = 0; k < merge->fine->nodes.count; k++)
        amounts[k] = merge->fine->nodes.at[k].nodes;
    line nodes =
        line_new(merge->node_class, amounts, merge->fine->nodes.count, merge->coarse.nodes.count);
    g_autofree cursor *heads = line_start(&nodes, amounts, merge->coarse.nodes.count);
    g_autofree double *speeds = merge->exact ? NULL : g_new0(double, OM_MAX_SLOTS);
    for (int g = 0; g < coarse->groups.count; g++) {
        om_mix mix = om_layout_mix(coarse, g);
        cursor *head = &heads[mix.node_class];
        if (speeds)
            om_problem_score(&merge->coarse, mix, &(om_score){0}, speeds);
        for (int left = coarse->groups.at[g].nodes; left > 0 && mix.size > 0;) {
            int count = MIN(left, left_at(&nodes, *head));
            mix.node_class = nodes.fine.items[head->place];
            seat(state, mix, speeds, count);
            advance(&nodes, head, count);
            left -= count;
        }
    }
    line_clear(&nodes);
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

/* For each open share, where in the line its tasks start. The fastest places go to the head of the
 * line, which is where the tasks that need or are worth the most stand. */
static cursor *allot(const dealer *state, const line *tasks)
{
    const om_layout *open = &state->open;
    g_autofree opening *openings = g_new0(opening, open->shares.count + 1);
    for (int g = 0; g < open->groups.count; g++) {
        const om_group *group = &open->groups.at[g];
        for (int i = group->first_share; i < group->first_share + group->size; i++)
            openings[i] = (opening){i, group->nodes * open->shares.at[i].count,
                                    state->speeds.at ? state->speeds.at[i] : 0};
    }
    if (state->speeds.at)
        qsort(openings, open->shares.count, sizeof *openings, compare_openings);

    g_autofree cursor *heads =
        line_start(tasks, state->tasks_left, state->merge->coarse.tasks.count);
    cursor *starts = g_new0(cursor, open->shares.count + 1);
    for (int i = 0; i < open->shares.count; i++) {
        cursor *head = &heads[open->shares.at[openings[i].share].id];
        starts[openings[i].share] = *head;
        advance(tasks, head, openings[i].tasks);
    }
    return starts;
}

/* Deals up to `nodes` nodes that come out alike, and returns how many. */
static int deal_alike(const line *tasks, cursor *cursors, om_mix open, om_mix kept, int nodes,
                      om_layout *fine)
{
    for (int i = 0; i < open.size; i++)
        if (open.shares[i].count > 0)
            nodes = MIN(nodes, MAX(1, left_at(tasks, cursors[i]) / open.shares[i].count));
    om_share shares[OM_MAX_SLOTS];
    int size = kept.size;
    for (int i = 0; i < kept.size; i++)
        shares[i] = kept.shares[i];
    for (int i = 0; i < open.size; i++) {
        for (int needed = open.shares[i].count; needed > 0;) {
            om_share taken = {tasks->fine.items[cursors[i].place],
                              MIN(needed, left_at(tasks, cursors[i]))};
            size = om_shares_add(shares, size, taken);
            advance(tasks, &cursors[i], taken.count * nodes);
            needed -= taken.count;
        }
    }
    om_layout_add(fine, (om_mix){open.node_class, open.setting, size, shares}, nodes);
    return nodes;
}

void om_merge_deal(const om_merge *merge, const om_layout *coarse, om_layout *fine)
{
    int count = merge->fine->tasks.count;
    g_autofree int *tasks_left = g_new0(int, count + 1);
    for (int c = 0; c < count; c++)
        tasks_left[c] = merge->fine->tasks.at[c].tasks;
    dealer state = {.merge = merge, .tasks_left = tasks_left};
    deal_nodes(&state, coarse);

    line tasks = line_new(merge->task_class, tasks_left, count, merge->coarse.tasks.count);
    for (int c = 0; c < merge->coarse.tasks.count && !merge->exact; c++)
        g_qsort_with_data(om_buckets_get(&tasks.fine, c), om_buckets_size(&tasks.fine, c),
                          sizeof(int), compare_claims, (gpointer)merge->fine);
    g_autofree cursor *cursors = allot(&state, &tasks);
    om_layout_reset(fine);
    for (int g = 0; g < state.open.groups.count; g++) {
        const om_group *group = &state.open.groups.at[g];
        for (int left = group->nodes; left > 0;)
            left -= deal_alike(&tasks, cursors + group->first_share, om_layout_mix(&state.open, g),
                               om_layout_mix(&state.kept, g), left, fine);
    }
    line_clear(&tasks);
    om_layout_clear(&state.kept);
    om_layout_clear(&state.open);
    g_free(state.speeds.at);
}
