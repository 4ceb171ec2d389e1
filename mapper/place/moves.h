/* The random changes that iterative search and shuffling try: move, swap, re-clock. */
#ifndef OM_PLACE_MOVES_H
#define OM_PLACE_MOVES_H

#include "base/buckets.h"
#include "place/run.h"

typedef struct {
    om_board *board;
    om_random *random;
    bool is_uniform; /* whether every slot is as likely as any other, which is slower */
    bool keep_clocks;
    bool has_clocks, is_frozen;
    om_ints waiting; /* classes that had waiting tasks when last seen */
    bool *listed;

    /* Where tries are likeliest to pay, as of the last survey. With none, all are uniform. */
    om_ints focus;        /* stacks that hold a class under its floor */
    om_buckets preferred; /* stacks, by preference */
    om_buckets vacated;   /* stacks, by the class of a resident that has left */

    /* Scoring two nodes is most of a try. So a swap whose tasks would lose more than `tolerance`,
     * even before their neighbours are counted, is mostly not scored. The tolerance follows what
     * gets kept. */
    double tolerance; /* INFINITY to score all */
    double tolerance_step;
    double rough_gain; /* of the last proposal; NaN if it was not a swap */
} om_mover;

void om_mover_init(om_mover *mover, om_board *board, om_random *random);
void om_mover_clear(om_mover *mover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_mover, om_mover_clear)

void om_mover_survey(om_mover *mover);

/* Drafts and scores a random change on the board. Returns on how many nodes it can be made, which
 * is 0 if it is not allowed or changes nothing. */
int om_mover_propose(om_mover *mover);
void om_mover_apply(om_mover *mover, int copies);

#endif
