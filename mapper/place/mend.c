#include "place/mend.h"

#include <oppmap/limits.h>
#include <stdlib.h>

enum {
    STACKS_PER_STEP = 192
};

static const double FIRST_HARDNESS[] = {[OM_CLOSED] = 1000, [OM_OPEN] = 1, [OM_SPARE] = 0.001};

typedef struct {
    om_board *board;
    om_run *run;
    double *hardness;              /* of each class: grows whenever it finds no free place */
    om_ints pending[OM_SPARE + 1]; /* by role, the classes that were turned out */
} mender;

typedef struct {
    int stack, setting;
    double cost; /* the hardness of what is turned out */
    double gain;
} intrusion;

typedef struct {
    om_share share;
    double hardness;
} resident;

static int compare_residents(const void *a, const void *b)
{
    const resident *x = a;
    const resident *y = b;
    return x->hardness != y->hardness ? OM_COMPARE(y->hardness, x->hardness)
                                      : OM_COMPARE(x->share.id, y->share.id);
}

/* Starts from the newcomer alone, and lets residents back in, the hardest first, while rules hold.
 */
static double turn_out(const mender *state, om_edit *edit, om_mix old, int task_class)
{
    resident residents[OM_MAX_SLOTS];
    for (int i = 0; i < old.size; i++)
        residents[i] = (resident){old.shares[i], state->hardness[old.shares[i].id]};
    qsort(residents, old.size, sizeof *residents, compare_residents);

    edit->size = om_shares_add(edit->shares, 0, (om_share){task_class, 1});
    if (om_board_score(state->board, edit))
        return INFINITY;
    double cost = 0;
    for (int i = 0; i < old.size; i++) {
        int id = residents[i].share.id;
        int outside = residents[i].share.count;
        for (int step = outside; step > 0; step = MIN(step / 2, outside)) {
            edit->size = om_shares_add(edit->shares, edit->size, (om_share){id, step});
            if (om_board_score(state->board, edit))
                edit->size = om_shares_add(edit->shares, edit->size, (om_share){id, -step});
            else
                outside -= step;
        }
        /* Turning out its own kind gets it nowhere. */
        cost += id == task_class && outside > 0 ? INFINITY : outside * residents[i].hardness;
    }
    return om_board_score(state->board, edit) ? INFINITY : cost;
}

/* Drafts the change, and returns its cost. */
static double draft(const mender *state, int task_class, int stack, int setting)
{
    om_board *board = state->board;
    om_edit *edit = &board->change.edits[0];
    double cost = om_board_draft_start(board, task_class, stack, setting)
                      ? turn_out(state, edit, om_board_mix(board, stack), task_class)
                      : 0;
    bool cap_binds = board->problem->terms.goal == OM_GOAL_COUNT;
    return cap_binds && om_board_watts_after(board) > board->problem->terms.power_cap ? INFINITY
                                                                                      : cost;
}

static intrusion find_intrusion(const mender *state, int task_class)
{
    om_board *board = state->board;
    intrusion best = {.stack = -1, .cost = INFINITY};
    int count = board->stacks.count;
    int first = om_random_below(&state->run->random, count);
    for (int i = 0; i < MIN(count, STACKS_PER_STEP); i++) {
        int stack = count <= STACKS_PER_STEP ? (first + i) % count
                                             : om_random_below(&state->run->random, count);
        om_clocks clocks = om_problem_clocks(board->problem, board->stacks.at[stack].node_class);
        for (int setting = clocks.top; setting < clocks.end; setting++) {
            double cost = draft(state, task_class, stack, setting);
            if (isinf(cost))
                continue;
            /* Among intrusions, chance decides, which keeps the walk from going in circles. */
            double gain = cost == 0 ? om_board_gain(board, 1) : 0;
            if (cost < best.cost || (cost == best.cost && gain > best.gain))
                best = (intrusion){stack, setting, cost, gain};
            if (!om_problem_counts_watts(board->problem))
                break;
        }
    }
    return best;
}

static bool is_wanted(const om_board *board, int task_class, om_level_role role)
{
    return board->waiting[task_class] > 0 &&
           om_problem_level(board->problem, task_class)->role == role &&
           board->missing[board->problem->tasks.at[task_class].level] > 0;
}

/* The latest to be turned out, or else one at random; -1 if none is left. */
static int next_of_role(mender *state, om_level_role role)
{
    const om_board *board = state->board;
    om_ints *pending = &state->pending[role];
    while (pending->count > 0) {
        int task_class = pending->at[--pending->count];
        if (is_wanted(board, task_class, role))
            return task_class;
    }
    int count = board->problem->tasks.count;
    int first = om_random_below(&state->run->random, count);
    for (int i = 0; i < count; i++)
        if (is_wanted(board, (first + i) % count, role))
            return (first + i) % count;
    return -1;
}

static void intrude(mender *state, int task_class)
{
    om_board *board = state->board;
    intrusion found = find_intrusion(state, task_class);
    if (found.cost > 0)
        state->hardness[task_class] +=
            FIRST_HARDNESS[om_problem_level(board->problem, task_class)->role];
    if (found.stack < 0)
        return;
    om_mix old = om_board_mix(board, found.stack);
    for (int i = 0; i < old.size && found.cost > 0; i++)
        for (int copy = 0; copy < old.shares[i].count; copy++)
            om_vector_push(state->pending[om_problem_level(board->problem, old.shares[i].id)->role],
                           old.shares[i].id);
    draft(state, task_class, found.stack, found.setting);
    om_board_apply(board, 1);
}

void om_mend(om_board *board, om_run *run, om_outcome *best, int steps)
{
    const om_problem *problem = board->problem;
    g_autofree double *hardness = g_new(double, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++)
        hardness[c] = FIRST_HARDNESS[om_problem_level(problem, c)->role];
    mender state = {.board = board, .run = run, .hardness = hardness};

    for (int step = 0; step < steps && board->stacks.count > 0; step++) {
        int task_class = next_of_role(&state, OM_CLOSED);
        if (task_class < 0 && om_board_objective(board) > best->objective)
            om_outcome_offer(best, board);
        if (task_class < 0)
            task_class = next_of_role(&state, OM_OPEN);
        if (task_class < 0 || om_deadline_passed(&run->deadline) ||
            om_run_is_near(run, problem->terms.goal, best->objective, best->bound))
            break;
        intrude(&state, task_class);
    }
    om_outcome_offer(best, board);
    for (int role = OM_CLOSED; role <= OM_SPARE; role++)
        g_free(state.pending[role].at);
}
