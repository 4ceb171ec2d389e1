/* Judging one node: the rules that it must keep, and what it is worth. */
#ifndef OM_PLACE_SCORE_H
#define OM_PLACE_SCORE_H

#include "place/problem.h"

typedef struct {
    double value; /* after paying for its moves */
    double watts; /* above the empty node's; 0 where watts do not count */
    double moves; /* residents that are not there, with OM_PINNED_MOVES for each pinned one */
} om_score;

static inline void om_score_add(om_score *total, om_score score, double copies)
{
    total->value += copies * score.value;
    total->watts += copies * score.watts;
    total->moves += copies * score.moves;
}

/* Scores one node and sets each share's true speed, or returns the rule that the mix breaks. */
om_rule om_problem_score(const om_problem *problem, om_mix mix, om_score *score, double *speeds);

/* The speeds and watts that the model gives a mix, whatever rules it breaks. False if it cannot
 * run. */
bool om_problem_evaluate(const om_problem *problem, om_mix mix, double *speeds, double *watts);

/* What being on a node class multiplies a task's rate by. */
double om_problem_locality(const om_problem *problem, int node_class, const om_rules *rules);

/* The first of requires, prefers, slots and memory that keeps even a lone task off a node class. */
om_rule om_problem_bars(const om_problem *problem, int node_class, const om_rules *rules);

/* Why tasks of two different classes may not share a node, if they may not. */
om_rule om_problem_parts(const om_problem *problem, const om_rules *a, const om_rules *b);

/* The most tasks of a class that one node may hold, whatever else is there. */
int om_problem_most_on_node(const om_problem *problem, int node_class, int task_class,
                            bool as_if_up);

/* The moves of a whole layout. */
double om_problem_moves(const om_problem *problem, const om_layout *layout);

/* The believed speed of the slowest task in a layout; INFINITY if there is none. */
double om_problem_slowest(const om_problem *problem, const om_layout *layout);

#endif
