/* GLPK, made safe to call: it prints nothing, obeys the deadline, and where it would end the
 * process it marks the program as failed instead. After a failure every call does nothing.
 *
 * Rows and columns count from 0, and the objective is maximised. */
#ifndef OM_PLACE_LP_LP_H
#define OM_PLACE_LP_LP_H

#include "base/clock.h"
#include "base/vector.h"

typedef struct om_lp om_lp;

/* `failed` is set on failure. Programs on one thread share it, as a failure frees them all. */
om_lp *om_lp_new(om_deadline *deadline, bool *failed);
void om_lp_free(om_lp *lp);

int om_lp_row_count(const om_lp *lp);
int om_lp_column_count(const om_lp *lp);

/* The row's sum is to lie in [least, most]; either may be infinite. Returns its index. */
int om_lp_add_row(om_lp *lp, double least, double most);

/* Entries are given first, at most one for each row, and then become a column of 0 or more. */
void om_lp_add_entry(om_lp *lp, int row, double coefficient);
int om_lp_add_column(om_lp *lp, double objective);

/* Removes columns, given in rising order; none may be basic. Later columns move down. */
void om_lp_remove_columns(om_lp *lp, const om_ints *columns);

void om_lp_set_objective(om_lp *lp, int column, double objective);
void om_lp_set_range(om_lp *lp, int column, double least, double most);
void om_lp_set_integer(om_lp *lp, int column);

/* Puts a column in the starting basis, in place of a row's own slack. */
void om_lp_start_with(om_lp *lp, int column, int row);

typedef enum {
    OM_LP_OPTIMAL,
    OM_LP_INFEASIBLE,
    OM_LP_STOPPED, /* by the deadline or a failure */
} om_lp_status;

om_lp_status om_lp_solve(om_lp *lp);
double om_lp_value(const om_lp *lp, int column);
double om_lp_dual(const om_lp *lp, int row);
double om_lp_reduced_cost(const om_lp *lp, int column);

typedef struct {
    bool found;   /* whether om_lp_integer_value has a solution to give */
    double bound; /* on the objective of any integer solution; -INFINITY if there is none */
} om_mip_result;

/* Branches until within `slack` of the optimum, or for about `work` (nodes x columns). */
om_mip_result om_lp_solve_integer(om_lp *lp, double slack, double work);
double om_lp_integer_value(const om_lp *lp, int column);

/* Frees what GLPK keeps for the calling thread, which must have no LP left. */
void om_lp_leave_thread(void);

#endif
