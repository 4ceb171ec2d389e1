#include "place/reason.h"

enum {
    MOST_TRIALS = 4000000,
    LEAST_TRIALS_EACH = 64
};

static const char *const NOT_NOW[] = {
    [OM_RULE_NONE] = "not now: the search ended before it found room",
    [OM_RULE_SLOTS] = "not now: no free slot",
    [OM_RULE_CANNOT_RUN] =
        "not now: it cannot run on, or beside what runs on, any node with a free slot",
    [OM_RULE_MIN_SPEED] = "not now: every free slot would break a min_speed",
    [OM_RULE_CLOCK_LOSS] = "not now: every free slot would cost more than the slowdown allowed",
    [OM_RULE_POWER_CAP] = "not now: the power cap leaves no room",
};

/* The last rule that stops the task on a stack, at any clock; OM_RULE_NONE if it fits. */
static om_rule try_stack(om_board *board, int stack, int task_class)
{
    om_clocks clocks = om_problem_clocks(board->problem, board->stacks.at[stack].node_class);
    om_rule closest = OM_RULE_SLOTS;
    for (int setting = clocks.top; setting < clocks.end; setting++) {
        om_rule rule = om_board_draft_start(board, task_class, stack, setting);
        if (!rule && om_board_watts_after(board) <= board->problem->terms.power_cap)
            return OM_RULE_NONE;
        closest = MAX(closest, rule ? rule : OM_RULE_POWER_CAP);
    }
    return closest;
}

static const char *why_not_now(om_board *board, const om_ints *open, int trials, int task_class)
{
    om_rule closest = OM_RULE_SLOTS;
    for (int i = 0; i < MIN(open->count, trials) && closest; i++) {
        om_rule rule = try_stack(board, open->at[i], task_class);
        closest = rule ? MAX(closest, rule) : rule;
    }
    return NOT_NOW[closest];
}

static const char *why_never(const om_solver *solver, int job)
{
    return solver->rates->peak_speed[solver->jobs.tasks.at[job].shape.app] > 0
               ? "never: no node is fast enough for its min_speed"
               : "never: its app cannot run, or has no solo profile, on any of these nodes";
}

const char **om_reasons(const om_solver *solver, const om_layout *placement, const om_audit *audit)
{
    const om_cluster *cluster = &solver->input->cluster;
    const om_problem *problem = &solver->merge.coarse;
    g_auto(om_layout) layout = {0};
    om_merge_lift(&solver->merge, placement, &layout);
    g_autoptr(om_board) board = om_board_new(problem, &layout);
    om_ints open = {0};
    for (int s = 0; s < board->stacks.count; s++)
        if (board->stacks.at[s].free_slots > 0)
            om_vector_push(open, s);

    int trials = MAX(LEAST_TRIALS_EACH, MOST_TRIALS / (problem->tasks.count + 1));
    const char **reasons = g_new0(const char *, cluster->jobs.count + 1);
    g_autofree const char **of_class = g_new0(const char *, problem->tasks.count + 1);
    for (int j = 0; j < cluster->jobs.count; j++) {
        int c = solver->merge.task_class[j];
        if (audit->jobs[j].placed == cluster->jobs.at[j].tasks)
            continue;
        if (c >= 0 && !of_class[c])
            of_class[c] = why_not_now(board, &open, trials, c);
        reasons[j] = c >= 0 ? of_class[c] : why_never(solver, j);
    }
    g_free(open.at);
    return reasons;
}
