/* The state of one om_optimize call, which its steps share. */
#ifndef OM_PLACE_OPTIMIZER_H
#define OM_PLACE_OPTIMIZER_H

#include "place/lp/relax.h"
#include "place/merge.h"

typedef struct {
    const om_problem *problem;
    om_run *run;
    om_outcome *best;
    double to_beat;  /* best->objective as it was given */
    double lowest;   /* no valid layout has a lower objective */
    om_layout start; /* the latest layout, for want of a valid one */
    double ratio;    /* the best value per watt seen, valid or not */
    om_merge merge;  /* for the LP */
    om_relaxation *relaxation;
} om_optimizer;

bool om_optimizer_is_done(om_optimizer *state);
const om_layout *om_optimizer_layout(const om_optimizer *state);

/* With weights that follow the goal and the LP's prices. */
om_board *om_optimizer_board(om_optimizer *state, const om_layout *layout);

/* Places what still waits on a board, and polishes it. */
void om_optimizer_complete(om_optimizer *state, om_board *board);

/* The steps that use the LP. Each does nothing where the LP is too large or has failed. */

/* Solves it, for the problem as it is if `exactly`, and else for a relaxation, and takes its
 * bound. */
void om_optimizer_relax(om_optimizer *state, bool exactly, double share_of_time);

/* Returns whether searching could still pay. */
bool om_optimizer_round(om_optimizer *state);
void om_optimizer_tighten(om_optimizer *state);
void om_optimizer_branch(om_optimizer *state, int most_mixes);

#endif
