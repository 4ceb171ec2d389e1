/* The inside of an om_explanation. */
#ifndef OM_PLACE_EXPLAIN_H
#define OM_PLACE_EXPLAIN_H

#include <oppmap/explain.h>

#include "place/plan.h"

typedef struct {
    om_explanation result;
    om_plan *plan;
    int job;
    OM_VECTOR(om_explain_place) places;
    OM_VECTOR(om_explain_option) options;
    OM_VECTOR(om_explain_cell) cells;
    om_layout mixes; /* over jobs: those whose numbers are shown */
    GStringChunk *texts;
} om_explainer;

/* `slot_prices` are by machine type, in the solver's unit. */
void om_explain_options(om_explainer *state, const om_solver *solver, const double *slot_prices);
void om_explain_cells(om_explainer *state, const om_solver *solver);

#endif
