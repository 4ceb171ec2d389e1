/* Stops come first and starts last. Between them a move waits until its destination has room, and
 * where moves wait on each other in a ring, one task is stopped early to break it. */
#include <oppmap/limits.h>

#include "base/buckets.h"
#include "place/score.h"
#include "place/transition.h"

typedef enum {
    AT_SOURCE,
    STOPPED,
    ARRIVED
} progress;

typedef struct {
    int task, job, from, to;
    progress state;
} move;

typedef struct {
    om_transition *transition;
    const om_cluster *cluster;
    const om_problem *jobs;
    OM_VECTOR(move) moves;
    om_buckets leaving, arriving; /* moves by node */
    om_buckets staying;           /* the jobs of tasks that stay, by node */
    om_ints woken;                /* nodes that a task has left */
    int *visited;                 /* for each node, the last walk that met it */
} orderer;

static const char *node_name(const orderer *state, int node)
{
    return node < 0 ? NULL : om_names_get(&state->cluster->node_names, node);
}

static void add_step(orderer *state, om_action action, move change)
{
    om_transition *transition = state->transition;
    int to = action == OM_ACTION_STOP ? -1 : change.to;
    om_vector_push(transition->steps,
                   (om_step){action, om_names_get(&state->cluster->job_names, change.job),
                             transition->input->current->number[change.task],
                             node_name(state, change.from), node_name(state, to),
                             to < 0 ? 0
                                    : om_profile_mhz(&transition->input->profile,
                                                     transition->after.setting[to])});
}

static int compare_with_class(const void *node, const void *node_class)
{
    int offset = *(const int *)node - ((const om_node_class *)node_class)->first_node;
    return offset < 0 ? -1 : offset >= ((const om_node_class *)node_class)->nodes;
}

/* The first move that has still to leave a node, or -1. */
static int next_to_leave(const orderer *state, int node)
{
    const int *leaving = om_buckets_get(&state->leaving, node);
    for (int i = 0; i < om_buckets_size(&state->leaving, node); i++)
        if (state->moves.at[leaving[i]].state == AT_SOURCE)
            return leaving[i];
    return -1;
}

static int add_jobs(const orderer *state, const om_buckets *moves, int node, progress wanted,
                    om_share *shares, int size)
{
    for (int i = 0; i < om_buckets_size(moves, node); i++) {
        const move *change = &state->moves.at[om_buckets_get(moves, node)[i]];
        if (change->state == wanted)
            size = om_shares_add(shares, size, (om_share){change->job, 1});
    }
    return size;
}

/* Speed floors are not held to while tasks are on their way. */
static bool has_room(const orderer *state, const move *change)
{
    int node = change->to;
    if (next_to_leave(state, node) < 0)
        return true;
    om_share shares[2 * OM_MAX_SLOTS];
    double speeds[OM_MAX_SLOTS];
    int size = om_shares_add(shares, 0, (om_share){change->job, 1});
    for (int i = 0; i < om_buckets_size(&state->staying, node); i++)
        size = om_shares_add(shares, size, (om_share){om_buckets_get(&state->staying, node)[i], 1});
    size = add_jobs(state, &state->leaving, node, AT_SOURCE, shares, size);
    size = add_jobs(state, &state->arriving, node, ARRIVED, shares, size);
    const om_node_class *found = bsearch(&node, state->jobs->nodes.at, state->jobs->nodes.count,
                                         sizeof *found, compare_with_class);
    om_mix mix = {(int)(found - state->jobs->nodes.at), state->transition->after.setting[node],
                  size, shares};
    om_rule rule = om_problem_score(state->jobs, mix, &(om_score){0}, speeds);
    return rule == OM_RULE_NONE || rule == OM_RULE_MIN_SPEED;
}

static void make_ready_moves(orderer *state)
{
    while (state->woken.count > 0) {
        int node = state->woken.at[--state->woken.count];
        for (int i = 0; i < om_buckets_size(&state->arriving, node); i++) {
            move *change = &state->moves.at[om_buckets_get(&state->arriving, node)[i]];
            if (change->state == ARRIVED || !has_room(state, change))
                continue;
            add_step(state, change->state == STOPPED ? OM_ACTION_START : OM_ACTION_MOVE, *change);
            change->state = ARRIVED;
            om_vector_push(state->woken, change->from);
        }
    }
}

static void break_ring(orderer *state, const move *blocked, int walk)
{
    move *change = &state->moves.at[next_to_leave(state, blocked->to)];
    while (state->visited[change->from] != walk) {
        state->visited[change->from] = walk;
        change = &state->moves.at[next_to_leave(state, change->to)];
    }
    add_step(state, OM_ACTION_STOP, *change);
    change->state = STOPPED;
    om_vector_push(state->woken, change->from);
}

static void order_moves(orderer *state)
{
    const om_seating *before = &state->transition->before;
    const om_seating *after = &state->transition->after;
    int node_count = om_keys_count(&state->cluster->node_names);
    for (int m = state->moves.count - 1; m >= 0; m--)
        om_vector_push(state->woken, state->moves.at[m].to);
    for (int m = 0; m < state->moves.count; m++) {
        om_buckets_put(&state->leaving, state->moves.at[m].from, m);
        om_buckets_put(&state->arriving, state->moves.at[m].to, m);
    }
    for (int j = 0; j < state->cluster->jobs.count; j++) {
        const om_job *job = &state->cluster->jobs.at[j];
        for (int task = job->first_task; task < job->first_task + job->tasks; task++)
            if (before->node[task] >= 0 && before->node[task] == after->node[task])
                om_buckets_put(&state->staying, before->node[task], j);
    }
    om_buckets_sort(&state->leaving, node_count);
    om_buckets_sort(&state->arriving, node_count);
    om_buckets_sort(&state->staying, node_count);
    state->visited = g_new0(int, node_count);

    make_ready_moves(state);
    for (int m = 0, walk = 0; m < state->moves.count; m++) {
        while (state->moves.at[m].state != ARRIVED) {
            break_ring(state, &state->moves.at[m], ++walk);
            make_ready_moves(state);
        }
    }
}

/* Lists the stops or the starts. On the way it notes the moves, if it is listing stops. */
static void add_task_steps(orderer *state, om_action action)
{
    const om_transition *transition = state->transition;
    for (int j = 0; j < state->cluster->jobs.count; j++) {
        const om_job *job = &state->cluster->jobs.at[j];
        for (int task = job->first_task; task < job->first_task + job->tasks; task++) {
            move change = {task, j, transition->input->current->node[task],
                           transition->after.node[task], AT_SOURCE};
            bool ran = transition->before.node[task] >= 0;
            if (action == OM_ACTION_STOP ? ran && change.to < 0 : !ran && change.to >= 0)
                add_step(state, action, change);
            if (action == OM_ACTION_STOP && ran && change.to >= 0 && change.to != change.from)
                om_vector_push(state->moves, change);
        }
    }
}

static void add_clock_steps(orderer *state, bool lowering)
{
    om_transition *transition = state->transition;
    for (int node = 0; node < om_keys_count(&state->cluster->node_names); node++) {
        int step = om_transition_clock_step(transition, node);
        int to = transition->after.setting[node];
        if (step != 0 && (step < 0) == lowering)
            om_vector_push(transition->steps,
                           (om_step){OM_ACTION_CLOCK, NULL, -1, NULL, node_name(state, node),
                                     om_profile_mhz(&transition->input->profile, to)});
    }
}

void om_transition_order(om_transition *transition, const om_problem *jobs)
{
    const om_roster *current = transition->input->current;
    orderer state = {
        .transition = transition, .cluster = &transition->input->cluster, .jobs = jobs};
    for (int i = 0; i < current->strays.count; i++) {
        const om_stray *stray = &current->strays.at[i];
        if (stray->task < 0)
            om_vector_push(transition->steps, (om_step){OM_ACTION_STOP, stray->job, stray->number,
                                                        stray->node, NULL, 0});
    }
    /* Watts are given up before any are taken, for the sake of a power cap. */
    add_task_steps(&state, OM_ACTION_STOP);
    add_clock_steps(&state, true);
    if (state.moves.count > 0)
        order_moves(&state);
    add_task_steps(&state, OM_ACTION_START);
    add_clock_steps(&state, false);

    transition->changes.steps = transition->steps.at;
    transition->changes.step_count = transition->steps.count;
    g_free(state.moves.at);
    om_buckets_clear(&state.leaving);
    om_buckets_clear(&state.arriving);
    om_buckets_clear(&state.staying);
    g_free(state.woken.at);
    g_free(state.visited);
}
