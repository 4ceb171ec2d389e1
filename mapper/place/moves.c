#include "place/moves.h"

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
    *mover = (om_mover){.board = board, .random = random};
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
}

void om_mover_focus_on_floors(om_mover *mover)
{
    const om_board *board = mover->board;
    mover->focus.count = 0;
    for (int s = 0; s < board->stacks.count && board->speed_sum; s++) {
        om_mix mix = om_board_mix(board, s);
        for (int i = 0; i < mix.size; i++)
            if (om_board_is_under_floor(board, mix.shares[i].id))
                om_vector_push(mover->focus, s);
    }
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
    int slots = om_problem_machine(mover->board->problem, mix.node_class)->slots;
    int slot = om_random_below(mover->random, slots);
    for (int i = 0; i < mix.size; i++) {
        slot -= mix.shares[i].count;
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

static bool swap_slots(om_mover *mover)
{
    int a = pick_stack(mover);
    int b = pick_stack(mover);
    int from_a = pick_slot(mover, a);
    int from_b = pick_slot(mover, b);
    if (from_a == from_b)
        return false;
    om_board_edit(mover->board, a, a, from_a, from_b);
    om_board_edit(mover->board, b, b, from_b, from_a);
    return true;
}

static bool swap_nodes(om_mover *mover)
{
    int a = pick_stack(mover);
    int b = pick_stack(mover);
    if (mover->board->stacks.at[a].node_class == mover->board->stacks.at[b].node_class)
        return false;
    om_board_edit(mover->board, a, b, -1, -1);
    om_board_edit(mover->board, b, a, -1, -1);
    return true;
}

static bool swap_with_waiting(om_mover *mover, int started)
{
    int stack = pick_stack(mover);
    int stopped = pick_slot(mover, stack);
    if (started == stopped)
        return false;
    om_board_begin(mover->board, started, stopped);
    om_board_edit(mover->board, stack, stack, stopped, started);
    return true;
}

static bool reclock(om_mover *mover)
{
    int stack = pick_stack(mover);
    om_edit *edit = om_board_edit(mover->board, stack, stack, -1, -1);
    pick_clock(mover, edit);
    return edit->setting != mover->board->stacks.at[stack].setting;
}

static bool draft(om_mover *mover, bool may_reclock)
{
    const om_board *board = mover->board;
    int kind = om_random_below(mover->random, 16);
    if (kind == 0)
        return swap_nodes(mover);
    if (kind <= 2 && may_reclock && (kind == 1 || om_problem_counts_watts(board->problem)))
        return reclock(mover);
    if (kind == 3 && board->watts > board->problem->terms.power_cap)
        return swap_with_waiting(mover, -1);
    int started = kind >= 12 ? pick_waiting(mover) : -1;
    return started >= 0 ? swap_with_waiting(mover, started) : swap_slots(mover);
}

int om_mover_propose(om_mover *mover)
{
    om_board *board = mover->board;
    bool may_reclock = mover->has_clocks && !mover->keep_clocks;
    om_board_begin(board, -1, -1);
    int copies =
        board->stacks.count > 0 && draft(mover, may_reclock) ? om_board_most_copies(board) : 0;
    for (int e = 0; e < board->change.edit_count && copies > 0; e++) {
        om_edit *edit = &board->change.edits[e];
        if (may_reclock && one_in(mover, om_problem_counts_watts(board->problem) ? 4 : 16))
            pick_clock(mover, edit);
        if (om_board_score(board, edit))
            return 0;
    }
    return copies;
}

void om_mover_apply(om_mover *mover, int copies)
{
    om_board_apply(mover->board, copies);
    if (mover->board->change.stopped >= 0)
        list_waiting(mover, mover->board->change.stopped);
}
