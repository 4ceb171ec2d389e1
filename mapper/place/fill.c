#include "place/fill.h"

#include <oppmap/limits.h>

#include "place/shed.h"

enum {
    HURRIED_SCAN = 256,
    QUICK_CANDIDATES = 8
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
    int awkwardness;
} turn;

/* Roughly how few places suit a class. */
static int awkwardness(const om_board *board, int task_class)
{
    const om_rules *rules = om_problem_rules(board->problem, task_class);
    int size = rules->exclusive ? 2 * OM_MAX_SLOTS : rules->slots;
    return (om_board_is_partial(board, task_class) << 20) + ((rules->remote_speed == 0) << 19) +
           8 * size + 4 * rules->all_or_none + 2 * (rules->requirement >= 0) +
           (rules->prefers >= 0);
}

/* Within a level, the tasks with the least choice go first. */
static int compare_turns(const void *a, const void *b)
{
    const turn *x = a;
    const turn *y = b;
    if (x->task.level != y->task.level)
        return OM_COMPARE(x->task.level, y->task.level);
    if (x->awkwardness != y->awkwardness)
        return OM_COMPARE(y->awkwardness, x->awkwardness);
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
    int copies = om_board_most_copies(board);
    double step = om_board_step(board).watts;
    if (!state->settings.is_strict || step <= 0)
        return copies;
    double headroom = board->problem->terms.power_cap * (1 + OM_ROUNDING / 2) - board->total.watts;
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
    if (board->stacks.at[stack].free_slots < om_problem_rules(board->problem, task_class)->slots)
        return false;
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

static void start_tasks(filler *state, int task_class, place where)
{
    om_board *board = state->board;
    int stack_count = board->stacks.count;
    draft(state, task_class, where.stack, where.setting);
    om_board_apply(board, most_copies(state));
    if (board->stacks.count > stack_count)
        om_vector_push(state->open, stack_count);
}

static void fill_class(filler *state, int task_class, const om_task_class *task)
{
    om_board *board = state->board;
    bool is_gang = om_problem_rules(board->problem, task_class)->all_or_none;
    if (om_keys_find(&state->shut_out, &task->shape, sizeof task->shape) >= 0 ||
        (is_gang && board->waiting[task_class] > board->missing[task->level]))
        return;
    while (board->waiting[task_class] > 0 && board->missing[task->level] > 0) {
        place best = find_place(state, task_class);
        if (best.stack < 0) {
            om_keys_add(&state->shut_out, &task->shape, sizeof task->shape);
            break;
        }
        start_tasks(state, task_class, best);
    }
    if (state->settings.is_strict && om_board_is_partial(board, task_class)) {
        om_shed_class(board, task_class);
        om_board_list_open(board, &state->open);
    }
}

/* Residents that are waiting go back to their nodes before anything else takes those. */
static void send_home(filler *state, int stack)
{
    om_board *board = state->board;
    const om_node_class *node = &board->problem->nodes.at[board->stacks.at[stack].node_class];
    for (int r = 0; r < node->resident_count && board->stacks.at[stack].score.moves > 0; r++) {
        om_resident resident = board->problem->residents.at[node->first_resident + r];
        const int *missing = &board->missing[board->problem->tasks.at[resident.id].level];
        place best = {-1, 0, -INFINITY};
        if (om_mix_count(om_board_mix(board, stack), resident.id) < resident.count &&
            board->waiting[resident.id] > 0 && *missing > 0 &&
            weigh_stack(state, resident.id, stack, &best)) {
            start_tasks(state, resident.id, best);
            r--;
        }
    }
}

void om_fill(om_board *board, om_run *run, om_fill_settings settings)
{
    const om_problem *problem = board->problem;
    filler state = {.board = board, .run = run, .settings = settings};
    for (int s = 0; s < board->stacks.count && problem->terms.is_replan; s++)
        send_home(&state, s);
    om_board_list_open(board, &state.open);

    OM_VECTOR(turn) turns = {0};
    for (int c = 0; c < problem->tasks.count; c++)
        if (board->waiting[c] > 0 && om_problem_level(problem, c)->role != OM_SPARE &&
            om_problem_peak_speed(problem, &problem->tasks.at[c]) > 0)
            om_vector_push(turns, (turn){c, problem->tasks.at[c], awkwardness(board, c)});
    om_vector_sort(turns, compare_turns);
    for (int i = 0; i < turns.count; i++)
        fill_class(&state, turns.at[i].task_class, &turns.at[i].task);
    if (settings.is_strict)
        om_shed_partial_classes(board);
    om_keys_clear(&state.shut_out);
    g_free(state.open.at);
    g_free(turns.at);
}

static om_board *fill_by(const om_problem *problem, om_run *run, const om_layout *layout,
                         om_weights weights)
{
    om_board *board = om_board_new(problem, layout);
    board->weights = weights;
    om_shed_watts(board);
    om_fill(board, run, (om_fill_settings){QUICK_CANDIDATES, .is_strict = true});
    return board;
}

void om_fill_quickly(const om_problem *problem, om_run *run, om_layout *layout)
{
    g_autoptr(om_board) board = fill_by(problem, run, layout, (om_weights){.value = 1});
    if (om_board_lacks_tasks(board) && isfinite(problem->terms.power_cap)) {
        /* The first tasks may have spent the watts that the rest needed. */
        om_board_free(board);
        board = fill_by(problem, run, layout, (om_weights){.watt = 1});
    }
    om_board_export(board, layout);
}
