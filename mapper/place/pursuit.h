/* The parts of om_solver_answer. */
#ifndef OM_PLACE_PURSUIT_H
#define OM_PLACE_PURSUIT_H

#include "place/solver.h"

typedef struct {
    om_policy policy;
    bool with_bound;
    bool is_fair;
} om_pursuit;

/* Improves `layout` for the problem's goal, knowing only what the policy knows. Returns the bound,
 * or NaN if no valid layout was found. */
double om_solver_pursue(om_solver *solver, const om_problem *problem, om_pursuit how,
                        om_layout *layout);

/* The same from the admitted layout, giving one of the posed problem. */
double om_solver_pursue_admitted(om_solver *solver, om_pursuit how, om_layout *placement);

bool om_solver_answer_energy(om_solver *solver, om_pursuit how, om_answer *answer, om_error *error);

#endif
