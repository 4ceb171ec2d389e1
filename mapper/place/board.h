/* A layout that can be changed a node or two at a time, with running totals.
 *
 * Rules about one node always hold, and so do rack limits. The other rules about sums may be broken
 * on the way to a better layout, at a price that the weights set. */
#ifndef OM_PLACE_BOARD_H
#define OM_PLACE_BOARD_H

#include "place/racks.h"
#include "place/score.h"

/* The merit of a board is value x `value`, less each other quantity x its weight. */
typedef struct {
    double value;
    double watt;
    double move; /* on top of the cost that is already in the value */
    double watt_over_cap;
    double closed_task_missing; /* one missing from an open level always weighs 1 */
} om_weights;

/* Like nodes with like contents. Changing some of them splits the stack. */
typedef struct {
    int node_class, setting;
    int nodes;
    int first_share, size;
    int free_slots;
    om_score score;
} om_stack;

/* New contents for the nodes of one stack. */
typedef struct {
    int stack;
    int setting, size;
    int free_slots;
    om_share *shares;
    double *speeds;
    om_score score;
} om_edit;

typedef struct {
    om_edit edits[2];
    int edit_count;
    int started, stopped; /* the class of a task that leaves or joins the waiting ones, or -1 */
} om_change;

typedef struct {
    const om_problem *problem;
    om_weights weights;
    double max_moves; /* no change takes the moves further above this; at first the problem's own */
    OM_VECTOR(om_stack) stacks; /* every node that could run anything, the empty ones too */
    OM_VECTOR(om_share) shares;
    om_doubles speeds; /* of each share */
    om_change change;  /* the one being weighed */

    om_score total;
    double stranded_moves; /* by the residents of nodes that can run nothing */
    int *waiting;          /* tasks of each class that are not placed */
    int *missing;          /* tasks that each level lacks of its quota */
    double *speed_sum;     /* of each class; NULL if none has a floor */
    double *floor_weight;  /* of each unit of speed under a class's floor */
    double *speed_step;
    om_rack_cells racks;
    int *in_rack; /* tasks in each of those cells */
    int widest;   /* the most shares that a node can hold */
} om_board;

/* Takes from `layout` as much as is valid in this problem and within its quotas. */
om_board *om_board_new(const om_problem *problem, const om_layout *layout);
void om_board_free(om_board *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_board, om_board_free)

/* Replaces what `layout` holds. */
void om_board_export(const om_board *board, om_layout *layout);

/* For om_board_new: a board with every node empty. */
om_board *om_board_new_empty(const om_problem *problem);

/* Splits `nodes` off a stack, and returns the stack that holds just that many. */
int om_board_split(om_board *board, int stack, int nodes);

static inline om_mix om_board_mix(const om_board *board, int stack)
{
    const om_stack *found = &board->stacks.at[stack];
    return (om_mix){found->node_class, found->setting, found->size,
                    board->shares.at + found->first_share};
}

/* A change is begun, given an edit for each stack, scored, weighed, and perhaps applied. */
static inline void om_board_begin(om_board *board, int started, int stopped)
{
    board->change.edit_count = 0;
    board->change.started = started;
    board->change.stopped = stopped;
}

/* Gives `stack` the contents of `source`, at its own clock. */
om_edit *om_board_edit(om_board *board, int stack, int source);

/* Adds tasks, or takes them away. A class of -1 does nothing. */
static inline void om_edit_add(const om_board *board, om_edit *edit, int task_class, int count)
{
    if (task_class < 0)
        return;
    edit->size = om_shares_add(edit->shares, edit->size, (om_share){task_class, count});
    edit->free_slots -= count * om_problem_rules(board->problem, task_class)->slots;
}

static inline om_mix om_edit_mix(const om_board *board, const om_edit *edit)
{
    return (om_mix){board->stacks.at[edit->stack].node_class, edit->setting, edit->size,
                    edit->shares};
}

/* Takes every task out. */
void om_edit_empty(const om_board *board, om_edit *edit);

om_rule om_board_score(const om_board *board, om_edit *edit);

/* Begins, edits and scores the change that starts one waiting task on a stack. */
om_rule om_board_draft_start(om_board *board, int task_class, int stack, int setting);

/* The same for the change that only sets a stack's clock. */
om_rule om_board_draft_clock(om_board *board, int stack, int setting);

/* On how many nodes of each stack the scored change can be made. */
int om_board_most_copies(const om_board *board);

/* The same, by rack limits alone. */
int om_board_rack_room(const om_board *board);

/* What the change adds to the totals if it is made once. */
om_score om_board_step(const om_board *board);

/* The merit that the change adds if it is made `copies` times. */
double om_board_gain(om_board *board, int copies);

/* Whether the change, made once, would take a class further under its floor. */
bool om_board_breaks_floor(om_board *board);

/* Returns the stack that holds the result of the first edit. */
int om_board_apply(om_board *board, int copies);

/* Which rules about sums are broken. */
typedef struct {
    bool cap, floor, quota, gang, moves;
    bool any;
} om_breaches;

/* Adds the totals up afresh, so that rounding cannot build up, and tests them. */
om_breaches om_board_settle(om_board *board);

static inline bool om_board_is_under_floor(const om_board *board, int task_class)
{
    return board->speed_sum[task_class] <
           board->problem->tasks.at[task_class].floor * (1 - OM_ROUNDING);
}

/* Whether an all-or-none class has some tasks placed and some not. */
static inline bool om_board_is_partial(const om_board *board, int task_class)
{
    int waiting = board->waiting[task_class];
    return waiting > 0 && waiting < board->problem->tasks.at[task_class].tasks &&
           om_problem_rules(board->problem, task_class)->all_or_none;
}

static inline bool om_board_is_over_cap(const om_board *board, double more_watts)
{
    return board->total.watts + more_watts > board->problem->terms.power_cap * (1 + OM_ROUNDING);
}

/* Replaces what `open` holds with the stacks that have a free slot. */
void om_board_list_open(const om_board *board, om_ints *open);

/* Whether any level that asks for tasks lacks some. */
bool om_board_lacks_tasks(const om_board *board);

/* Where the goal stands: tasks placed, value, or value per watt. */
double om_board_objective(const om_board *board);

#endif
