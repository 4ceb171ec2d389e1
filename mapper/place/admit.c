#include "place/admit.h"

#include "place/fill.h"
#include "place/optimize.h"

static const double MOST_MOVES_FOR_A_TASK = 16;

static void set_quotas(om_problem *problem, const om_layout *layout)
{
    g_autofree int *placed = om_problem_placed(problem, layout);
    for (int l = 0; l < problem->levels.count; l++)
        problem->levels.at[l].quota = 0;
    for (int c = 0; c < problem->tasks.count; c++)
        problem->levels.at[problem->tasks.at[c].level].quota += placed[c];
}

static int sum_quotas(const om_problem *problem, int first, int end)
{
    int sum = 0;
    for (int l = first; l < end; l++)
        sum += problem->levels.at[l].quota;
    return sum;
}

bool om_admit_greedily(om_problem *problem, om_run *run, om_layout *layout)
{
    int before = om_problem_total_quota(problem);
    for (int l = 0; l < problem->levels.count; l++)
        problem->levels.at[l].quota = problem->levels.at[l].tasks;
    om_fill_quickly(problem, run, layout);
    set_quotas(problem, layout);
    return om_problem_total_quota(problem) > before;
}

bool om_admit_is_whole(const om_problem *problem)
{
    for (int l = 0; l < problem->levels.count; l++)
        if (problem->levels.at[l].quota < problem->levels.at[l].tasks)
            return false;
    return true;
}

typedef struct {
    om_problem *problem;
    /* If a level of a single shape cannot be placed whole, that shape fits no lower level. */
    int *shape_of_level; /* -1 for several */
    bool *is_shut_out;
    bool keeps_spares; /* whether lower levels stay in the problem */
} admission;

static bool company_speeds_up(const om_rates *rates)
{
    for (int s = 0; s < rates->input->profile.settings.count; s++) {
        const om_setting_rates *setting = &rates->settings[s];
        for (int app = 0; app < rates->app_count && setting->apps; app++)
            if (setting->has_measured_speeds || setting->apps[app].peak > setting->apps[app].solo)
                return true;
    }
    return rates->slow && company_speeds_up(rates->slow);
}

/* Whether adding a task to a node can make another fit: by speeding it up, or by saving watts. */
static bool company_helps(const om_problem *problem)
{
    return isfinite(problem->terms.power_cap) || company_speeds_up(problem->terms.rates);
}

static admission admission_new(om_problem *problem)
{
    g_auto(om_keys) shapes = {0};
    admission made = {problem, om_ints_filled(problem->levels.count, G_MAXINT),
                      g_new0(bool, problem->tasks.count + 1),
                      problem->terms.is_replan || company_helps(problem)};
    for (int c = 0; c < problem->tasks.count; c++) {
        const om_task_class *task = &problem->tasks.at[c];
        int shape = om_keys_add(&shapes, &task->shape, sizeof task->shape);
        int *of_level = &made.shape_of_level[task->level];
        *of_level = *of_level == G_MAXINT || *of_level == shape ? shape : -1;
    }
    return made;
}

static bool is_shut_out(const admission *state, int level)
{
    int shape = state->shape_of_level[level];
    /* What runs now may be where nothing new can go. */
    return shape >= 0 && shape != G_MAXINT && state->is_shut_out[shape] &&
           !state->problem->terms.is_replan;
}

static bool is_settled(const admission *state, int level)
{
    const om_level *found = &state->problem->levels.at[level];
    return found->quota == found->tasks || is_shut_out(state, level);
}

/* Places as many tasks of levels `first` to `end` as it can, keeping the quotas of those above.
 * Those below make way. Returns how many tasks there were to place. */
static int maximise(const admission *state, om_run *run, int first, int end, om_outcome *best)
{
    g_auto(om_problem) stage = {0};
    om_problem_copy(&stage, state->problem);
    stage.terms.goal = OM_GOAL_COUNT;
    for (int l = first; l < stage.levels.count; l++) {
        om_level *level = &stage.levels.at[l];
        level->role = l < end ? OM_OPEN : OM_SPARE;
        level->quota =
            is_shut_out(state, l) || (l >= end && !state->keeps_spares) ? 0 : level->tasks;
    }
    om_optimize(&stage, run, best);
    return om_problem_open_quota(&stage);
}

/* A search that wanders until one more task fits leaves much of a running cluster moved. Unless
 * that is proven to be the most that fit, it is not worth it. */
static bool is_too_disruptive(const om_problem *problem, const om_layout *before,
                              const om_outcome *after, int gained)
{
    if (!problem->terms.is_replan || after->bound < after->objective + 1)
        return false;
    return om_problem_moves(problem, &after->layout) - om_problem_moves(problem, before) >
           MOST_MOVES_FOR_A_TASK * gained;
}

/* Levels are tried in runs that double while all or none of a run can be placed, as priorities may
 * be as many as jobs. */
bool om_admit(om_problem *problem, om_run *run, om_layout *layout)
{
    admission state = admission_new(problem);
    bool proven = true;
    for (int first = 0, span = 1; first < problem->levels.count;) {
        if (is_settled(&state, first)) {
            first++;
            continue;
        }
        int end = MIN(first + span, problem->levels.count);
        int before = sum_quotas(problem, first, end);
        g_auto(om_outcome) best = {.objective = before};
        om_layout_copy(&best.layout, layout);
        int tasks = maximise(&state, run, first, end, &best);
        bool is_clear = end == first + 1 || best.objective == 0 || best.objective == tasks;
        if (is_clear && best.objective > before &&
            !is_too_disruptive(problem, layout, &best, (int)best.objective - before)) {
            om_layout_copy(layout, &best.layout);
            set_quotas(problem, layout);
        }
        if (!is_clear && !om_deadline_passed(&run->deadline)) {
            span = (end - first) / 2;
            continue;
        }
        proven &= is_clear && best.bound < best.objective + 1;
        if (!proven && om_deadline_passed(&run->deadline))
            break;
        if (end == first + 1 && !is_settled(&state, first) && state.shape_of_level[first] >= 0)
            state.is_shut_out[state.shape_of_level[first]] = true;
        span = 2 * (end - first);
        first = end;
    }
    if (!proven)
        om_admit_greedily(problem, run, layout);
    g_free(state.shape_of_level);
    g_free(state.is_shut_out);
    return proven;
}
