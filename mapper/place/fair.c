#include "place/fair.h"

#include "place/bound.h"
#include "place/frozen.h"
#include "place/optimize.h"

static const double BISECTION_SHARE_OF_TIME = 0.7;
static const double JUST_ABOVE = 1 + 1e-7;

typedef enum {
    MET,
    IMPOSSIBLE,
    UNDECIDED
} verdict;

/* Whether the quotas can be met with no task below `least_speed`; if so, `layout` then does. */
static verdict try_floor(const om_problem *problem, om_run *run, double least_speed,
                         om_layout *layout)
{
    g_auto(om_problem) stage = {0};
    om_problem_copy(&stage, problem);
    stage.terms.goal = OM_GOAL_COUNT;
    stage.terms.least_speed = least_speed;
    for (int l = 0; l < stage.levels.count; l++)
        stage.levels.at[l].role = OM_OPEN;

    int quota = om_problem_open_quota(&stage);
    g_auto(om_outcome) best = {.objective = quota - 1};
    om_layout_copy(&best.layout, layout);
    om_optimize(&stage, run, &best);
    if (best.objective < quota)
        return best.bound < quota ? IMPOSSIBLE : UNDECIDED;
    om_layout_copy(layout, &best.layout);
    return MET;
}

static double bisect(const om_problem *problem, om_run *run, om_layout *layout)
{
    double low = om_problem_slowest(problem, layout);
    double bound = om_bound_slowest(problem);
    double high = bound;
    for (int step = 1; !om_run_is_near(run, OM_GOAL_VALUE, low, high); step++) {
        if (om_deadline_passed(&run->deadline))
            break;
        /* Speeds take few values, so the next one up is often out of reach, which ends it early. */
        double enough = low * MAX(JUST_ABOVE, 1 + 0.99 * run->gap);
        double tried = step % 4 == 0 ? low * JUST_ABOVE : MAX((low + high) / 2, MIN(enough, high));
        verdict found = try_floor(problem, run, tried, layout);
        if (found == MET)
            low = om_problem_slowest(problem, layout);
        else
            high = tried;
        if (found == IMPOSSIBLE)
            bound = tried;
    }
    return bound;
}

/* If only lost tasks wait, they should be no reason to move others, so it is the slowest of those
 * others that would have to gain. */
static double speed_to_beat(const om_problem *problem, const om_layout *layout)
{
    double slowest = om_problem_slowest(problem, layout);
    if (problem->terms.lost_tasks == 0 || om_problem_newcomers(problem) > problem->terms.lost_tasks)
        return slowest;
    g_auto(om_layout) current = {0};
    om_problem_current(problem, &current);
    g_autoptr(om_board) board = om_board_new(problem, &current);
    om_board_export(board, &current);
    return current.groups.count > 0 ? fmax(slowest, om_problem_slowest(problem, &current))
                                    : slowest;
}

/* Moves tasks only if that raises the slowest by `least_rise`, and else just seats the
 * newcomers. */
static double bisect_if_it_pays(const om_problem *problem, om_run *run, double least_rise,
                                om_layout *layout)
{
    double bound = om_bound_slowest(problem);
    double tried = speed_to_beat(problem, layout) * (1 + least_rise);
    verdict found = tried > bound ? UNDECIDED : try_floor(problem, run, tried, layout);
    if (found == MET)
        return bisect(problem, run, layout);
    if (om_problem_newcomers(problem) == 0 && !om_problem_is_frozen(problem))
        return found == IMPOSSIBLE ? tried : bound;

    g_auto(om_problem) still = {0};
    om_problem_copy(&still, problem);
    still.terms.max_moves = om_problem_moves(problem, layout);
    double still_bound = bisect(&still, run, layout);
    return om_problem_most_moves(problem) == 0 ? still_bound : found == IMPOSSIBLE ? tried : bound;
}

double om_fair(om_problem *problem, om_run *run, double least_rise, om_layout *layout)
{
    if (layout->groups.count == 0)
        return 0;
    double whole = om_deadline_shorten(&run->deadline, BISECTION_SHARE_OF_TIME);
    double bound = least_rise > 0 ? bisect_if_it_pays(problem, run, least_rise, layout)
                                  : bisect(problem, run, layout);
    run->deadline.at_seconds = whole;

    /* Tasks whose speeds differ by rounding alone are equally slow. */
    problem->terms.least_speed = om_problem_slowest(problem, layout) * (1 - OM_ROUNDING);
    g_auto(om_outcome) best = {.objective = -INFINITY};
    om_layout_copy(&best.layout, layout);
    om_optimize(problem, run, &best);
    om_layout_copy(layout, &best.layout);
    run->unproven |= !om_run_is_near(run, OM_GOAL_VALUE, best.objective, best.bound);
    return bound;
}
