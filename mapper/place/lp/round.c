#include "place/lp/round.h"

#include <stdlib.h>

static const double WHOLE = 1e-6;
static const double WORTH_ROUNDING_UP = 0.35;

/* A dive rounds up this share of the fractions at each step, so that large LPs take few steps. */
static const double DIVE_STRIDE = 0.1;

typedef struct {
    int pattern;
    double fraction;
} remainder_of;

/* The whole nodes taken so far, and what they leave. */
typedef struct {
    const om_master *master;
    om_ints taken; /* for each pattern */
    int *tasks_left, *nodes_left, *quota_left;
    int *level_load;                    /* scratch */
    OM_VECTOR(remainder_of) remainders; /* of the last rounding down, the largest first */
} ledger;

static ledger ledger_new(const om_master *master)
{
    const om_problem *problem = master->problem;
    ledger made = {.master = master,
                   .tasks_left = g_new0(int, problem->tasks.count + 1),
                   .nodes_left = g_new0(int, problem->nodes.count),
                   .quota_left = g_new0(int, problem->levels.count),
                   .level_load = g_new0(int, problem->levels.count)};
    for (int c = 0; c < problem->tasks.count; c++)
        made.tasks_left[c] = problem->tasks.at[c].tasks;
    for (int k = 0; k < problem->nodes.count; k++)
        made.nodes_left[k] = problem->nodes.at[k].nodes;
    for (int l = 0; l < problem->levels.count; l++)
        made.quota_left[l] = problem->levels.at[l].quota;
    return made;
}

/* Writes out the nodes taken, and frees the ledger. */
static void ledger_finish(ledger *books, om_layout *layout)
{
    om_layout_reset(layout);
    for (int p = 0; p < books->taken.count; p++)
        if (books->taken.at[p] > 0)
            om_layout_add(layout, om_master_mix(books->master, p), books->taken.at[p]);
    g_free(books->taken.at);
    g_free(books->tasks_left);
    g_free(books->nodes_left);
    g_free(books->quota_left);
    g_free(books->level_load);
    g_free(books->remainders.at);
}

static int level_of(const ledger *books, om_share share)
{
    return books->master->problem->tasks.at[share.id].level;
}

/* How many more nodes could run this pattern. */
static int room_for(ledger *books, int pattern)
{
    om_mix mix = om_master_mix(books->master, pattern);
    int nodes = books->nodes_left[mix.node_class];
    for (int i = 0; i < mix.size; i++) {
        int level = level_of(books, mix.shares[i]);
        books->level_load[level] += mix.shares[i].count;
        nodes = MIN(nodes, books->tasks_left[mix.shares[i].id] / mix.shares[i].count);
        nodes = MIN(nodes, books->quota_left[level] / books->level_load[level]);
    }
    for (int i = 0; i < mix.size; i++)
        books->level_load[level_of(books, mix.shares[i])] = 0;
    return nodes;
}

/* Takes up to `nodes`, and returns how many. */
static int take(ledger *books, int pattern, int nodes)
{
    om_mix mix = om_master_mix(books->master, pattern);
    int room = room_for(books, pattern);
    nodes = MIN(nodes, room);
    books->taken.at[pattern] += nodes;
    books->nodes_left[mix.node_class] -= nodes;
    for (int i = 0; i < mix.size; i++) {
        books->tasks_left[mix.shares[i].id] -= nodes * mix.shares[i].count;
        books->quota_left[level_of(books, mix.shares[i])] -= nodes * mix.shares[i].count;
    }
    return nodes;
}

static int compare_remainders(const void *a, const void *b)
{
    const remainder_of *x = a;
    const remainder_of *y = b;
    return x->fraction != y->fraction ? OM_COMPARE(y->fraction, x->fraction)
                                      : OM_COMPARE(x->pattern, y->pattern);
}

/* Takes the whole part of every pattern, and returns how many nodes that added. */
static int round_down(ledger *books)
{
    const om_master *master = books->master;
    int added = 0;
    books->remainders.count = 0;
    while (books->taken.count < master->patterns.count)
        om_vector_push(books->taken, 0);
    for (int p = 0; p < master->patterns.count; p++) {
        double nodes = master->patterns.at[p].nodes - books->taken.at[p];
        int whole = (int)(nodes + WHOLE);
        if (whole > 0)
            added += take(books, p, whole);
        if (nodes - whole > WHOLE)
            om_vector_push(books->remainders, (remainder_of){p, nodes - whole});
    }
    om_vector_sort(books->remainders, compare_remainders);
    return added;
}

void om_round(const om_relaxation *relaxation, om_layout *layout)
{
    ledger books = ledger_new(relaxation->master);
    round_down(&books);
    for (int i = 0; i < books.remainders.count; i++)
        if (books.remainders.at[i].fraction >= WORTH_ROUNDING_UP)
            take(&books, books.remainders.at[i].pattern, 1);
    ledger_finish(&books, layout);
}

/* False once there is nothing more to take. */
static bool dive_step(ledger *books)
{
    int added = round_down(books);
    int count = books->remainders.count;
    if (added > 0)
        return count > 0;
    for (int i = 0; i < count && added <= (int)(DIVE_STRIDE * count); i++)
        added += take(books, books->remainders.at[i].pattern, 1);
    return added > 0;
}

static void show_pricer(om_pricer *pricer, const ledger *books)
{
    const om_problem *problem = pricer->problem;
    for (int c = 0; c < problem->tasks.count; c++)
        pricer->tasks_left[c] =
            MIN(books->tasks_left[c], books->quota_left[problem->tasks.at[c].level]);
    memcpy(pricer->nodes_left, books->nodes_left, problem->nodes.count * sizeof(int));
}

void om_dive(om_relaxation *relaxation, om_layout *layout)
{
    om_master *master = relaxation->master;
    ledger books = ledger_new(master);
    while (dive_step(&books)) {
        for (int p = 0; p < books.taken.count; p++)
            om_master_hold(master, p, books.taken.at[p], room_for(&books, p) > 0);
        show_pricer(relaxation->pricer, &books);
        if (!om_relaxation_repair(relaxation))
            break;
    }
    ledger_finish(&books, layout);

    g_auto(om_layout) nothing = {0};
    ledger fresh = ledger_new(master);
    show_pricer(relaxation->pricer, &fresh);
    ledger_finish(&fresh, &nothing);
    for (int p = 0; p < master->patterns.count; p++)
        om_master_hold(master, p, 0, true);
}
