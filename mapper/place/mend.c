#include "place/mend.h"

#include <oppmap/limits.h>

#include "place/shed.h"

enum {
    STACKS_PER_STEP = 192
};

static const double FIRST_HARDNESS[] = {[OM_CLOSED] = 1000, [OM_OPEN] = 1, [OM_SPARE] = 0.001};

typedef struct {
    om_board *board;
    om_run *run;
    double *hardness;              /* of each class: grows whenever it finds no free place */
    om_ints pending[OM_SPARE + 1]; /* by role, the classes that were turned out */
    int unfinished;                /* an all-or-none class that is being placed, or -1 */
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

static double hardness_on(const mender *state, int node_class, int task_class)
{
    const om_problem *problem = state->board->problem;
    /* One task of an all-or-none class takes the others with it. */
    bool is_gang = om_problem_rules(problem, task_class)->all_or_none;
    return state->hardness[task_class] * (is_gang ? problem->tasks.at[task_class].tasks : 1) +
           (om_problem_resident(problem, node_class, task_class).pinned > 0 ? OM_PINNED_MOVES : 0);
}

/* Lets as many of a share back in as the rules allow, and returns how many stay out. */
static int let_in(const om_board *board, om_edit *edit, om_share share)
{
    for (int step = share.count; step > 0; step = MIN(step / 2, share.count)) {
        om_edit_add(board, edit, share.id, step);
        if (edit->free_slots < 0 || om_board_score(board, edit))
            om_edit_add(board, edit, share.id, -step);
        else
            share.count -= step;
    }
    return share.count;
}

/* Starts from the newcomer alone, and lets residents back in, the hardest first. */
static double turn_out(const mender *state, om_edit *edit, om_mix old, int task_class)
{
    om_edit_empty(state->board, edit);
    om_edit_add(state->board, edit, task_class, 1);
    if (om_board_score(state->board, edit))
        return INFINITY;
    resident residents[OM_MAX_SLOTS];
    for (int i = 0; i < old.size; i++)
        residents[i] =
            (resident){old.shares[i], hardness_on(state, old.node_class, old.shares[i].id)};
    qsort(residents, old.size, sizeof *residents, compare_residents);

    double cost = 0;
    for (int i = 0; i < old.size; i++) {
        int outside = let_in(state->board, edit, residents[i].share);
        /* Turning out its own kind gets it nowhere. */
        cost += residents[i].share.id == task_class && outside > 0
                    ? INFINITY
                    : outside * residents[i].hardness;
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
    if (isinf(cost) || om_board_most_copies(board) == 0)
        return INFINITY;
    bool cap_binds = board->problem->terms.goal == OM_GOAL_COUNT;
    return cap_binds && om_board_is_over_cap(board, om_board_step(board).watts) ? INFINITY : cost;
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
            double gain = cost == 0 ? om_board_gain(board, 1) : -om_board_step(board).moves;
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
    const om_problem *problem = board->problem;
    intrusion found = find_intrusion(state, task_class);
    om_level_role own_role = om_problem_level(problem, task_class)->role;
    if (found.cost > 0)
        state->hardness[task_class] += FIRST_HARDNESS[own_role];
    state->unfinished = -1;
    if (found.stack < 0) {
        if (own_role != OM_CLOSED && om_board_is_partial(board, task_class))
            om_shed_class(board, task_class);
        return;
    }
    om_share old[OM_MAX_SLOTS];
    int size = found.cost > 0 ? board->stacks.at[found.stack].size : 0;
    memcpy(old, om_board_mix(board, found.stack).shares, size * sizeof *old);
    draft(state, task_class, found.stack, found.setting);
    om_board_apply(board, 1);
    for (int i = 0; i < size; i++) {
        om_level_role role = om_problem_level(problem, old[i].id)->role;
        if (role != OM_CLOSED && old[i].id != task_class && om_board_is_partial(board, old[i].id))
            om_shed_class(board, old[i].id);
        for (int copy = 0; copy < old[i].count; copy++)
            om_vector_push(state->pending[role], old[i].id);
    }
    if (om_board_is_partial(board, task_class) && is_wanted(board, task_class, own_role))
        state->unfinished = task_class;
}

void om_mend(om_board *board, om_run *run, om_outcome *best, int steps)
{
    const om_problem *problem = board->problem;
    g_autofree double *hardness = g_new(double, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++)
        hardness[c] = FIRST_HARDNESS[om_problem_level(problem, c)->role];
    mender state = {.board = board, .run = run, .hardness = hardness, .unfinished = -1};

    for (int step = 0, next_offer = 0; step < steps && board->stacks.count > 0; step++) {
        int task_class = state.unfinished >= 0 ? state.unfinished : next_of_role(&state, OM_CLOSED);
        /* An offer takes a pass over the board, so in a long run of gains most are skipped. */
        if (task_class < 0 && om_board_objective(board) > best->objective && step >= next_offer) {
            om_outcome_offer(best, board);
            next_offer = step + board->stacks.count / STACKS_PER_STEP;
        }
        if (task_class < 0)
            task_class = next_of_role(&state, OM_OPEN);
        if (task_class < 0 || om_deadline_passed(&run->deadline) ||
            om_run_is_near(run, problem->terms.goal, best->objective, best->bound))
            break;
        intrude(&state, task_class);
    }
    if (problem->terms.goal == OM_GOAL_COUNT)
        om_shed_partial_classes(board);
    om_outcome_offer(best, board);
    for (int role = OM_CLOSED; role <= OM_SPARE; role++)
        g_free(state.pending[role].at);
}
