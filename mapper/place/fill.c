#include "place/fill.h"

#include <stdlib.h>

enum {
    HURRIED_SCAN = 256
};

typedef struct {
    om_board *board;
    om_run *run;
    om_fill_settings settings;
    om_ints open;     /* stacks that had a free slot when last seen */
    om_keys shut_out; /* shapes that found no place, and will not as nodes fill further */
} filler;

typedef struct {
    int stack, setting;
    double gain;
} place;

typedef struct {
    int task_class;
    om_task_class task;
} turn;

/* Within a level, the tasks with the least choice go first. */
static int compare_turns(const void *a, const void *b)
{
    const turn *x = a;
    const turn *y = b;
    if (x->task.level != y->task.level)
        return OM_COMPARE(x->task.level, y->task.level);
    if (x->task.shape.min_speed != y->task.shape.min_speed)
        return OM_COMPARE(y->task.shape.min_speed, x->task.shape.min_speed);
    if (x->task.worth != y->task.worth)
        return OM_COMPARE(y->task.worth, x->task.worth);
    return OM_COMPARE(x->task_class, y->task_class);
}

/* On how many nodes the drafted change can be made. */
static int most_copies(const filler *state)
{
    const om_board *board = state->board;
    const om_edit *edit = &board->change.edits[0];
    int copies = om_board_most_copies(board);
    double step = edit->score.watts - board->stacks.at[edit->stack].score.watts;
    if (!state->settings.within_cap || step <= 0)
        return copies;
    double headroom = board->problem->terms.power_cap * (1 + OM_ROUNDING / 2) - board->watts;
    return (int)CLAMP(headroom / step, 0, copies);
}

static om_rule draft(const filler *state, int task_class, int stack, int setting)
{
    om_rule rule = om_board_draft_start(state->board, task_class, stack, setting);
    return rule || most_copies(state) > 0 ? rule : OM_RULE_POWER_CAP;
}

/* False if the task cannot go on this stack at any clock. */
static bool weigh_stack(const filler *state, int task_class, int stack, place *best)
{
    om_board *board = state->board;
    om_clocks clocks = om_problem_clocks(board->problem, board->stacks.at[stack].node_class);
    bool counts_watts = om_problem_counts_watts(board->problem);
    bool fits = false;
    for (int setting = clocks.top; setting < clocks.end; setting++) {
        om_rule rule = draft(state, task_class, stack, setting);
        if (rule == OM_RULE_CANNOT_RUN || (rule && counts_watts))
            continue;
        if (rule)
            break;
        fits = true;
        double gain = om_board_gain(board, 1);
        if (gain > best->gain)
            *best = (place){stack, setting, gain};
        if (!counts_watts)
            break;
    }
    return fits;
}

static place find_place(filler *state, int task_class)
{
    om_ints *open = &state->open;
    place best = {-1, 0, -INFINITY};
    int found = 0;
    /* Candidates are drawn without repeats, by moving each to the front of the list. */
    for (int seen = 0; seen < open->count && found < state->settings.candidates;) {
        int drawn = seen + om_random_below(&state->run->random, open->count - seen);
        int stack = open->at[drawn];
        if (state->board->stacks.at[stack].free_slots == 0) {
            open->at[drawn] = open->at[--open->count];
            continue;
        }
        open->at[drawn] = open->at[seen];
        open->at[seen++] = stack;
        found += weigh_stack(state, task_class, stack, &best);
        if ((found > 0 && seen >= 4 * state->settings.candidates) ||
            (seen % HURRIED_SCAN == 0 && om_deadline_passed(&state->run->deadline)))
            break;
    }
    return best;
}

static void fill_class(filler *state, int task_class, const om_task_class *task)
{
    om_board *board = state->board;
    if (om_keys_find(&state->shut_out, &task->shape, sizeof task->shape) >= 0)
        return;
    while (board->waiting[task_class] > 0 && board->missing[task->level] > 0) {
        place best = find_place(state, task_class);
        if (best.stack < 0) {
            om_keys_add(&state->shut_out, &task->shape, sizeof task->shape);
            return;
        }
        int stack_count = board->stacks.count;
        draft(state, task_class, best.stack, best.setting);
        om_board_apply(board, most_copies(state));
        if (board->stacks.count > stack_count)
            om_vector_push(state->open, stack_count);
    }
}

void om_fill(om_board *board, om_run *run, om_fill_settings settings)
{
    const om_problem *problem = board->problem;
    filler state = {.board = board, .run = run, .settings = settings};
    for (int s = 0; s < board->stacks.count; s++)
        if (board->stacks.at[s].free_slots > 0)
            om_vector_push(state.open, s);

    g_autofree turn *turns = g_new(turn, problem->tasks.count + 1);
    int count = 0;
    for (int c = 0; c < problem->tasks.count; c++)
        if (board->waiting[c] > 0 && om_problem_level(problem, c)->role != OM_SPARE &&
            om_problem_peak_speed(problem, &problem->tasks.at[c]) > 0)
            turns[count++] = (turn){c, problem->tasks.at[c]};
    qsort(turns, count, sizeof *turns, compare_turns);
    for (int i = 0; i < count; i++)
        fill_class(&state, turns[i].task_class, &turns[i].task);
    om_keys_clear(&state.shut_out);
    g_free(state.open.at);
}
