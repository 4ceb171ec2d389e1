/* Why tasks are unplaced: whether they can never fit or only not now, and which rule blocks them.
 */
#ifndef OM_PLACE_REASON_H
#define OM_PLACE_REASON_H

#include "place/check.h"
#include "place/solver.h"

/* A static text for each job with unplaced tasks, and NULL for the others. The caller frees the
 * list. */
const char **om_reasons(const om_solver *solver, const om_layout *placement, const om_audit *audit);

#endif
