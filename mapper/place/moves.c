#include "place/moves.h"

#include "place/frozen.h"

/* One in this many of the swaps that look bad is scored all the same. */
enum {
    SECOND_LOOK_ODDS = 16
};

/* The share of the swaps worth keeping that may be passed over. */
static const double MISSED_SHARE = 0.05;

static void list_waiting(om_mover *mover, int task_class)
{
    if (!mover->listed[task_class]) {
        mover->listed[task_class] = true;
        om_vector_push(mover->waiting, task_class);
    }
}

void om_mover_init(om_mover *mover, om_board *board, om_random *random)
{
    const om_problem *problem = board->problem;
    *mover = (om_mover){.board = board,
                        .random = random,
                        .tolerance = INFINITY,
                        .is_frozen = om_problem_is_frozen(problem)};
    mover->listed = g_new0(bool, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++)
        if (board->waiting[c] > 0 && om_problem_level(problem, c)->quota > 0 &&
            om_problem_level(problem, c)->role != OM_SPARE)
            list_waiting(mover, c);
    for (int k = 0; k < problem->nodes.count; k++) {
        om_clocks clocks = om_problem_clocks(problem, k);
        mover->has_clocks |= clocks.end - clocks.top > 1;
    }
}

void om_mover_clear(om_mover *mover)
{
    g_free(mover->waiting.at);
    g_free(mover->listed);
    g_free(mover->focus.at);
    om_buckets_clear(&mover->preferred);
    om_buckets_clear(&mover->vacated);
}

static void survey_stack(om_mover *mover, int stack)
{
    const om_board *board = mover->board;
    const om_problem *problem = board->problem;
    om_mix mix = om_board_mix(board, stack);
    const om_node_class *node = &problem->nodes.at[mix.node_class];
    for (int i = 0; i < mix.size && board->speed_sum; i++)
        if (om_board_is_under_floor(board, mix.shares[i].id))
            om_vector_push(mover->focus, stack);
    int count = 0;
    const int *preferences =
        om_keys_ints(&problem->terms.geography->localities, node->locality, &count);
    for (int i = 0; i < count; i++)
        om_buckets_put(&mover->preferred, preferences[i], stack);
    for (int r = 0; r < node->resident_count && board->stacks.at[stack].score.moves > 0; r++) {
        om_resident resident = problem->residents.at[node->first_resident + r];
        if (om_mix_count(mix, resident.id) < resident.count)
            om_buckets_put(&mover->vacated, resident.id, stack);
    }
}

void om_mover_survey(om_mover *mover)
{
    const om_problem *problem = mover->board->problem;
    int preferences = om_keys_count(&problem->terms.rates->input->cluster.preferences);
    mover->focus.count = 0;
    if (preferences == 0 && !problem->terms.is_replan && !mover->board->speed_sum)
        return;
    for (int s = 0; s < mover->board->stacks.count; s++)
        survey_stack(mover, s);
    om_buckets_sort(&mover->preferred, preferences);
    om_buckets_sort(&mover->vacated, problem->tasks.count);
}

static bool one_in(om_mover *mover, int odds)
{
    return om_random_below(mover->random, odds) == 0;
}

static int pick_stack(om_mover *mover)
{
    if (mover->focus.count > 0 && one_in(mover, 3))
        return mover->focus.at[om_random_below(mover->random, mover->focus.count)];
    return om_random_below(mover->random, mover->board->stacks.count);
}

/* The class of the task in a random slot, or -1 if that slot is free. */
static int pick_slot(om_mover *mover, int stack)
{
    om_mix mix = om_board_mix(mover->board, stack);
    if (!mover->is_uniform) {
        int i = om_random_below(mover->random,
                                mix.size + (mover->board->stacks.at[stack].free_slots > 0));
        return i < mix.size ? mix.shares[i].id : -1;
    }
    int slots = om_problem_machine(mover->board->problem, mix.node_class)->slots;
    int slot = om_random_below(mover->random, slots);
    for (int i = 0; i < mix.size; i++) {
        slot -=
            mix.shares[i].count * om_problem_rules(mover->board->problem, mix.shares[i].id)->slots;
        if (slot < 0)
            return mix.shares[i].id;
    }
    return -1;
}

/* A class with waiting tasks, or -1. */
static int pick_waiting(om_mover *mover)
{
    om_ints *waiting = &mover->waiting;
    while (waiting->count > 0) {
        int *drawn = &waiting->at[om_random_below(mover->random, waiting->count)];
        if (mover->board->waiting[*drawn] > 0)
            return *drawn;
        mover->listed[*drawn] = false;
        *drawn = waiting->at[--waiting->count];
    }
    return -1;
}

static void pick_clock(om_mover *mover, om_edit *edit)
{
    const om_board *board = mover->board;
    om_clocks clocks = om_problem_clocks(board->problem, board->stacks.at[edit->stack].node_class);
    int drawn = clocks.top + om_random_below(mover->random, clocks.end - clocks.top + 2);
    /* With many clocks, the next step up or down is far likelier to pay than any other. */
    if (drawn >= clocks.end)
        drawn = edit->setting + (drawn == clocks.end ? 1 : -1);
    edit->setting = CLAMP(drawn, clocks.top, clocks.end - 1);
}

static int pick_from(om_mover *mover, const om_buckets *stacks, int key)
{
    int count = stacks->first && key >= 0 ? om_buckets_size(stacks, key) : 0;
    return count > 0 ? om_buckets_get(stacks, key)[om_random_below(mover->random, count)] : -1;
}

/* Often a node that the class has left, or one that it prefers. */
static int pick_destination(om_mover *mover, int task_class)
{
    int stack = -1;
    if (task_class >= 0 && mover->vacated.first && one_in(mover, 4))
        stack = pick_from(mover, &mover->vacated, task_class);
    if (task_class >= 0 && mover->preferred.first && stack < 0 && !one_in(mover, 8))
        stack = pick_from(mover, &mover->preferred,
                          om_problem_rules(mover->board->problem, task_class)->prefers);
    return stack < 0 ? pick_stack(mover) : stack;
}

/* What a task is worth alone on a stack, and for staying there. */
static double rough_value(const om_board *board, int stack, int task_class)
{
    const om_problem *problem = board->problem;
    const om_stack *place = &board->stacks.at[stack];
    const om_task_class *task = &problem->tasks.at[task_class];
    double value =
        task->worth * problem->terms.belief->settings[place->setting].apps[task->shape.app].solo *
        om_problem_locality(problem, place->node_class, om_problem_rules(problem, task_class));
    bool is_home = om_problem_resident(problem, place->node_class, task_class).count > 0;
    return value + is_home * (problem->terms.move_cost + board->weights.move);
}

static double rough_gain(const om_board *board, int task_class, int from, int to)
{
    return task_class < 0
               ? 0
               : rough_value(board, to, task_class) - rough_value(board, from, task_class);
}

static void transfer(const om_board *board, om_edit *from, om_edit *to, int task_class)
{
    om_edit_add(board, from, task_class, -1);
    om_edit_add(board, to, task_class, 1);
}

/* Where tasks differ in size, one may have to trade places with several. */
static bool make_room(om_mover *mover, om_edit *crowded, om_edit *other, int newcomer)
{
    while (crowded->free_slots < 0) {
        int i = om_random_below(mover->random, crowded->size);
        if (crowded->shares[i].id == newcomer)
            i = (i + 1) % crowded->size;
        if (crowded->shares[i].id == newcomer)
            return false;
        transfer(mover->board, crowded, other, crowded->shares[i].id);
    }
    return other->free_slots >= 0;
}

static bool swap_slots(om_mover *mover)
{
    int a = pick_stack(mover);
    int from_a = pick_slot(mover, a);
    int b = pick_destination(mover, from_a);
    int from_b = pick_slot(mover, b);
    if (from_a == from_b)
        return false;
    if (isfinite(mover->tolerance)) {
        mover->rough_gain =
            rough_gain(mover->board, from_a, a, b) + rough_gain(mover->board, from_b, b, a);
        if (mover->rough_gain < -mover->tolerance && !one_in(mover, SECOND_LOOK_ODDS))
            return false;
    }
    om_edit *first = om_board_edit(mover->board, a, a);
    om_edit *second = om_board_edit(mover->board, b, b);
    transfer(mover->board, first, second, from_a);
    transfer(mover->board, second, first, from_b);
    return first->free_slots < 0 ? make_room(mover, first, second, from_b)
                                 : make_room(mover, second, first, from_a);
}

static bool swap_nodes(om_mover *mover)
{
    int a = pick_stack(mover);
    int b = pick_stack(mover);
    if (mover->board->stacks.at[a].node_class == mover->board->stacks.at[b].node_class)
        return false;
    return om_board_edit(mover->board, a, b)->free_slots >= 0 &&
           om_board_edit(mover->board, b, a)->free_slots >= 0;
}

/* One task at a time can only complete an all-or-none class. */
static bool would_split(const om_board *board, int task_class)
{
    return task_class >= 0 && om_problem_rules(board->problem, task_class)->all_or_none &&
           !om_board_is_partial(board, task_class);
}

static bool swap_with_waiting(om_mover *mover, int started)
{
    om_board *board = mover->board;
    int stack = pick_destination(mover, started);
    int stopped = pick_slot(mover, stack);
    if (started == stopped || would_split(board, started) || would_split(board, stopped))
        return false;
    om_board_begin(board, started, stopped);
    om_edit *edit = om_board_edit(board, stack, stack);
    om_edit_add(board, edit, stopped, -1);
    om_edit_add(board, edit, started, 1);
    return edit->free_slots >= 0;
}

static bool reclock(om_mover *mover)
{
    int stack = pick_stack(mover);
    om_edit *edit = om_board_edit(mover->board, stack, stack);
    pick_clock(mover, edit);
    return edit->setting != mover->board->stacks.at[stack].setting;
}

static bool draft(om_mover *mover, bool may_reclock)
{
    const om_board *board = mover->board;
    if (mover->is_frozen && board->total.moves == 0)
        return may_reclock && reclock(mover);
    int kind = om_random_below(mover->random, 16);
    if (kind == 0)
        return swap_nodes(mover);
    if (kind <= 2 && may_reclock && (kind == 1 || om_problem_counts_watts(board->problem)))
        return reclock(mover);
    if (kind == 3 && om_board_is_over_cap(board, 0))
        return swap_with_waiting(mover, -1);
    int started = kind >= 12 ? pick_waiting(mover) : -1;
    return started >= 0 ? swap_with_waiting(mover, started) : swap_slots(mover);
}

int om_mover_propose(om_mover *mover)
{
    om_board *board = mover->board;
    bool may_reclock = mover->has_clocks && !mover->keep_clocks;
    om_board_begin(board, -1, -1);
    mover->rough_gain = NAN;
    if (board->stacks.count == 0 || !draft(mover, may_reclock))
        return 0;
    for (int e = 0; e < board->change.edit_count; e++) {
        om_edit *edit = &board->change.edits[e];
        if (may_reclock && one_in(mover, om_problem_counts_watts(board->problem) ? 4 : 16))
            pick_clock(mover, edit);
        if (om_board_score(board, edit))
            return 0;
    }
    return om_board_most_copies(board);
}

void om_mover_apply(om_mover *mover, int copies)
{
    om_board_apply(mover->board, copies);
    /* A running quantile, in which each second look stands for those that were skipped. */
    if (mover->rough_gain < -mover->tolerance)
        mover->tolerance += mover->tolerance_step * SECOND_LOOK_ODDS * (1 - MISSED_SHARE);
    else if (!isnan(mover->rough_gain))
        mover->tolerance -= mover->tolerance_step * MISSED_SHARE;
    if (mover->board->change.stopped >= 0)
        list_waiting(mover, mover->board->change.stopped);
}
