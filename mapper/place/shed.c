#include "place/shed.h"

static int count_unpinned(const om_board *board, int stack, om_share share)
{
    return share.count -
           om_problem_resident(board->problem, board->stacks.at[stack].node_class, share.id).pinned;
}

/* Drafts the stack without `stopped`. If the rest needed their company, only the pinned are left.
 * False if even that is not valid. */
static bool draft_stop(om_board *board, int stack, om_share stopped)
{
    om_board_begin(board, -1, -1);
    om_edit *edit = om_board_edit(board, stack, stack);
    om_edit_add(board, edit, stopped.id, -stopped.count);
    if (!om_board_score(board, edit))
        return true;
    for (int i = edit->size - 1; i >= 0; i--) {
        int unpinned = count_unpinned(board, stack, edit->shares[i]);
        if (unpinned > 0)
            om_edit_add(board, edit, edit->shares[i].id, -unpinned);
    }
    return !om_board_score(board, edit);
}

void om_shed_class(om_board *board, int task_class)
{
    int tasks = board->problem->tasks.at[task_class].tasks;
    for (int s = 0; s < board->stacks.count && board->waiting[task_class] < tasks; s++) {
        int count = om_mix_count(om_board_mix(board, s), task_class);
        om_share stopped = {
            task_class, count > 0 ? count_unpinned(board, s, (om_share){task_class, count}) : 0};
        if (stopped.count > 0 && draft_stop(board, s, stopped))
            om_board_apply(board, board->stacks.at[s].nodes);
    }
}

void om_shed_partial_classes(om_board *board)
{
    for (bool again = true; again;) {
        again = false;
        for (int c = 0; c < board->problem->tasks.count; c++) {
            int waiting = board->waiting[c];
            if (om_board_is_partial(board, c))
                om_shed_class(board, c);
            again |= board->waiting[c] != waiting;
        }
    }
}

/* Applies the drafted change to no more nodes than the cap needs, and returns the changed stack. */
static int apply_for_cap(om_board *board, int stack)
{
    double saved = -om_board_step(board).watts;
    double needed =
        saved > 0 ? ceil((board->total.watts - board->problem->terms.power_cap) / saved) : INFINITY;
    return om_board_apply(board, (int)CLAMP(needed, 1, board->stacks.at[stack].nodes));
}

static void lower_clock(om_board *board, int stack)
{
    om_clocks clocks = om_problem_clocks(board->problem, board->stacks.at[stack].node_class);
    for (int setting = clocks.top; setting < clocks.end && om_board_is_over_cap(board, 0);
         setting++) {
        if (!om_board_draft_clock(board, stack, setting) && om_board_step(board).watts < 0)
            stack = apply_for_cap(board, stack);
    }
}

/* Stops the stack's tasks of `level` and below. */
static void stop_tasks(om_board *board, int stack, int level)
{
    for (int i = 0; i < board->stacks.at[stack].size && om_board_is_over_cap(board, 0); i++) {
        om_share share = om_board_mix(board, stack).shares[i];
        if (board->problem->tasks.at[share.id].level >= level &&
            count_unpinned(board, stack, share) > 0 &&
            draft_stop(board, stack, (om_share){share.id, 1})) {
            stack = apply_for_cap(board, stack);
            lower_clock(board, stack);
            i = -1;
        }
    }
}

void om_shed_watts(om_board *board)
{
    for (int s = 0; s < board->stacks.count && om_board_is_over_cap(board, 0); s++)
        lower_clock(board, s);
    /* Priorities may be as many as jobs, so each pass reaches twice as far up as the last. */
    int count = board->problem->levels.count;
    for (int reach = 1; reach < 2 * count && om_board_is_over_cap(board, 0); reach *= 2)
        for (int s = 0; s < board->stacks.count; s++)
            stop_tasks(board, s, count - reach);
}
