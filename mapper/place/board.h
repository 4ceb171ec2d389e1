/* A layout that can be changed a node or two at a time, with running totals.
 *
 * Rules about one node always hold. Rules about sums (the power cap, floors and quotas) may be
 * broken on the way to a better layout, at a price that the weights set. */
#ifndef OM_PLACE_BOARD_H
#define OM_PLACE_BOARD_H

#include "place/problem.h"

/* The merit of a board is value x `value`, less each other quantity x its weight. */
typedef struct {
    double value;
    double watt;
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
    OM_VECTOR(om_stack) stacks; /* every node that could run anything, the empty ones too */
    OM_VECTOR(om_share) shares;
    om_doubles speeds; /* of each share */
    om_change change;  /* the one being weighed */

    double value, watts;
    int *waiting;         /* tasks of each class that are not placed */
    int *missing;         /* tasks that each level lacks of its quota */
    double *speed_sum;    /* of each class; NULL if none has a floor */
    double *floor_weight; /* of each unit of speed under a class's floor */
    double *speed_step;
    int widest; /* the most shares that a node can hold */
} om_board;

/* Takes from `layout` what is valid in this problem and within its quotas. */
om_board *om_board_new(const om_problem *problem, const om_layout *layout);
void om_board_free(om_board *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_board, om_board_free)

/* Replaces what `layout` holds. */
void om_board_export(const om_board *board, om_layout *layout);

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

/* Gives `stack` the contents of `source`, less a task of class `out` and with one of class `in`.
 * Either class may be -1. */
om_edit *om_board_edit(om_board *board, int stack, int source, int out, int in);
om_rule om_board_score(const om_board *board, om_edit *edit);

/* Begins, edits and scores the change that starts one waiting task on a stack. */
om_rule om_board_draft_start(om_board *board, int task_class, int stack, int setting);

/* On how many nodes of each stack the change can be made. */
int om_board_most_copies(const om_board *board);

/* What the cluster would draw with the change made once. */
double om_board_watts_after(const om_board *board);

/* The merit that the change adds if it is made `copies` times. */
double om_board_gain(om_board *board, int copies);
void om_board_apply(om_board *board, int copies);

/* Which rules about sums are broken. */
typedef struct {
    bool cap, floor, quota;
} om_breaches;

/* Adds the totals up afresh, so that rounding cannot build up, and tests them. */
om_breaches om_board_settle(om_board *board);

static inline bool om_board_is_under_floor(const om_board *board, int task_class)
{
    return board->speed_sum[task_class] <
           board->problem->tasks.at[task_class].floor * (1 - OM_ROUNDING);
}

/* Where the goal stands: tasks placed, value, or value per watt. */
double om_board_objective(const om_board *board);

#endif
