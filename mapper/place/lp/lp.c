#include "place/lp/lp.h"

#include <glpk.h>
#include <math.h>
#include <setjmp.h>

/* The simplex method can only be interrupted between slices. */
enum {
    PIVOTS_IN_A_SLICE = 400,
    MOST_SLICES = 1000
};

struct om_lp {
    glp_prob *problem;
    om_deadline *deadline;
    bool *failed;
    jmp_buf escape;
    int row_count, column_count;
    om_ints rows; /* of the column being made; GLPK skips element 0 */
    om_doubles coefficients;

    double slack, nodes_left, bound; /* while branching */
};

static int stay_silent(void *context, const char *text)
{
    (void)context;
    (void)text;
    return 1;
}

static void escape(void *context)
{
    longjmp(((om_lp *)context)->escape, 1);
}

/* Makes a call that may fail inside GLPK. */
static bool guard(om_lp *lp, void (*call)(om_lp *lp, void *arguments), void *arguments)
{
    if (*lp->failed)
        return false;
    if (setjmp(lp->escape)) {
        glp_free_env();
        *lp->failed = true;
        return false;
    }
    glp_term_hook(stay_silent, NULL);
    glp_error_hook(escape, lp);
    call(lp, arguments);
    glp_error_hook(NULL, NULL);
    glp_term_hook(NULL, NULL);
    return true;
}

static void create(om_lp *lp, void *arguments)
{
    (void)arguments;
    lp->problem = glp_create_prob();
    glp_set_obj_dir(lp->problem, GLP_MAX);
}

om_lp *om_lp_new(om_deadline *deadline, bool *failed)
{
    om_lp *lp = g_new0(om_lp, 1);
    lp->deadline = deadline;
    lp->failed = failed;
    om_lp_add_entry(lp, 0, 0);
    guard(lp, create, NULL);
    return lp;
}

void om_lp_free(om_lp *lp)
{
    if (!lp)
        return;
    if (!*lp->failed)
        glp_delete_prob(lp->problem);
    g_free(lp->rows.at);
    g_free(lp->coefficients.at);
    g_free(lp);
}

int om_lp_row_count(const om_lp *lp)
{
    return lp->row_count;
}

int om_lp_column_count(const om_lp *lp)
{
    return lp->column_count;
}

static int range_kind(double least, double most)
{
    if (isinf(least))
        return isinf(most) ? GLP_FR : GLP_UP;
    if (isinf(most))
        return GLP_LO;
    return least == most ? GLP_FX : GLP_DB;
}

static void add_row(om_lp *lp, void *arguments)
{
    const double *range = arguments;
    glp_set_row_bnds(lp->problem, glp_add_rows(lp->problem, 1), range_kind(range[0], range[1]),
                     range[0], range[1]);
}

int om_lp_add_row(om_lp *lp, double least, double most)
{
    guard(lp, add_row, (double[]){least, most});
    return lp->row_count++;
}

void om_lp_add_entry(om_lp *lp, int row, double coefficient)
{
    om_vector_push(lp->rows, row + 1);
    om_vector_push(lp->coefficients, coefficient);
}

static void add_column(om_lp *lp, void *arguments)
{
    int column = glp_add_cols(lp->problem, 1);
    glp_set_col_bnds(lp->problem, column, GLP_LO, 0, 0);
    glp_set_obj_coef(lp->problem, column, *(double *)arguments);
    glp_set_mat_col(lp->problem, column, lp->rows.count - 1, lp->rows.at, lp->coefficients.at);
}

int om_lp_add_column(om_lp *lp, double objective)
{
    /* GLPK does not notice NaN, and would call a wrong answer optimal. */
    double sum = objective;
    for (int i = 1; i < lp->coefficients.count; i++)
        sum += lp->coefficients.at[i];
    if (!isfinite(sum))
        lp->rows.at[lp->rows.count - 1] = -1; /* fails as any bad index does */
    guard(lp, add_column, &objective);
    lp->rows.count = lp->coefficients.count = 1;
    return lp->column_count++;
}

static void remove_columns(om_lp *lp, void *arguments)
{
    (void)arguments;
    glp_del_cols(lp->problem, lp->rows.count - 1, lp->rows.at);
}

void om_lp_remove_columns(om_lp *lp, const om_ints *columns)
{
    for (int i = 0; i < columns->count; i++)
        om_vector_push(lp->rows, columns->at[i] + 1);
    if (columns->count > 0)
        guard(lp, remove_columns, NULL);
    lp->rows.count = 1;
    lp->column_count -= columns->count;
}

/* The setters and getters allocate nothing, so with indices that we gave out they cannot fail. */

void om_lp_set_objective(om_lp *lp, int column, double objective)
{
    if (!*lp->failed)
        glp_set_obj_coef(lp->problem, column + 1, objective);
}

void om_lp_set_range(om_lp *lp, int column, double least, double most)
{
    if (!*lp->failed)
        glp_set_col_bnds(lp->problem, column + 1, range_kind(least, most), least, most);
}

void om_lp_set_integer(om_lp *lp, int column)
{
    if (!*lp->failed)
        glp_set_col_kind(lp->problem, column + 1, GLP_IV);
}

void om_lp_start_with(om_lp *lp, int column, int row)
{
    if (*lp->failed)
        return;
    glp_set_col_stat(lp->problem, column + 1, GLP_BS);
    glp_set_row_stat(lp->problem, row + 1, GLP_NL);
}

double om_lp_value(const om_lp *lp, int column)
{
    return *lp->failed ? 0 : glp_get_col_prim(lp->problem, column + 1);
}

double om_lp_dual(const om_lp *lp, int row)
{
    return *lp->failed ? 0 : glp_get_row_dual(lp->problem, row + 1);
}

double om_lp_reduced_cost(const om_lp *lp, int column)
{
    return *lp->failed ? 0 : glp_get_col_dual(lp->problem, column + 1);
}

double om_lp_integer_value(const om_lp *lp, int column)
{
    return *lp->failed ? 0 : glp_mip_col_val(lp->problem, column + 1);
}

static void solve(om_lp *lp, void *arguments)
{
    om_lp_status *status = arguments;
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.it_lim = PIVOTS_IN_A_SLICE;
    settings.tol_dj = 1e-9;
    bool restarted = false;
    for (int slice = 0; slice < MOST_SLICES && !om_deadline_passed(lp->deadline); slice++) {
        int code = glp_simplex(lp->problem, &settings);
        if (code == 0) {
            int found = glp_get_status(lp->problem);
            *status = found == GLP_OPT      ? OM_LP_OPTIMAL
                      : found == GLP_NOFEAS ? OM_LP_INFEASIBLE
                                            : OM_LP_STOPPED;
            return;
        }
        if (code == GLP_EITLIM)
            continue;
        if (restarted)
            return;
        restarted = true;
        glp_scale_prob(lp->problem, GLP_SF_AUTO);
        glp_std_basis(lp->problem);
    }
}

om_lp_status om_lp_solve(om_lp *lp)
{
    om_lp_status status = OM_LP_STOPPED;
    return guard(lp, solve, &status) ? status : OM_LP_STOPPED;
}

static void watch_branching(glp_tree *tree, void *context)
{
    om_lp *lp = context;
    if (glp_ios_reason(tree) != GLP_ISELECT)
        return;
    lp->bound = MIN(lp->bound, glp_ios_node_bound(tree, glp_ios_best_node(tree)));
    bool is_near = glp_mip_status(lp->problem) == GLP_FEAS &&
                   glp_mip_obj_val(lp->problem) >= lp->bound - lp->slack;
    if (is_near || --lp->nodes_left < 0 || om_deadline_passed(lp->deadline))
        glp_ios_terminate(tree);
}

static void branch(om_lp *lp, void *arguments)
{
    om_mip_result *result = arguments;
    glp_iocp settings;
    glp_init_iocp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.cb_func = watch_branching;
    settings.cb_info = lp;
    settings.tol_int = 1e-7;
    settings.tol_obj = 1e-9;
    lp->bound = glp_get_obj_val(lp->problem);
    int code = glp_intopt(lp->problem, &settings);
    int status = glp_mip_status(lp->problem);
    result->found = status == GLP_OPT || status == GLP_FEAS;
    double best = result->found ? glp_mip_obj_val(lp->problem) : -INFINITY;
    result->bound = code == 0 ? best : MAX(best, lp->bound);
}

om_mip_result om_lp_solve_integer(om_lp *lp, double slack, double work)
{
    om_mip_result result = {.bound = INFINITY};
    lp->slack = slack;
    lp->nodes_left = work / (lp->column_count + 10.0 * lp->row_count);
    om_lp_status status = om_lp_solve(lp);
    if (status == OM_LP_INFEASIBLE)
        result.bound = -INFINITY;
    if (status == OM_LP_OPTIMAL && !guard(lp, branch, &result))
        result = (om_mip_result){.bound = INFINITY};
    return result;
}

void om_lp_leave_thread(void)
{
    glp_free_env();
}
