#include "place/policy.h"

#include "place/search.h"
#include "profile/belief.h"

/* Nearly every change is a tie to the random policy, but only some are to the others. */
enum {
    RANDOM_SWEEPS = 4,
    TIE_SWEEPS = 48
};

static const struct {
    om_known_solo solo;
    om_known_slowdowns slowdowns;
} KNOWLEDGE[] = {
    [OM_POLICY_M] = {OM_SOLO_MEASURED, OM_SLOWDOWNS_UNKNOWN},
    [OM_POLICY_CS] = {OM_SOLO_BY_CLOCK, OM_SLOWDOWNS_OF_EACH_MACHINE},
    [OM_POLICY_C] = {OM_SOLO_BY_CLOCK, OM_SLOWDOWNS_OF_ONE_MACHINE},
    [OM_POLICY_RANDOM] = {OM_SOLO_BY_CLOCK, OM_SLOWDOWNS_UNKNOWN},
};

void om_policy_view_init(om_policy_view *view, const om_problem *problem, om_policy policy,
                         om_objective objective)
{
    *view = (om_policy_view){.policy = policy};
    om_problem_copy(&view->problem, problem);
    if (policy == OM_POLICY_MCS)
        return;

    om_terms *terms = &view->problem.terms;
    view->belief = om_belief_new(terms->rates, KNOWLEDGE[policy].solo, KNOWLEDGE[policy].slowdowns);
    terms->belief = view->belief;
    terms->ignores_locality = policy == OM_POLICY_RANDOM;
    if (policy == OM_POLICY_RANDOM)
        terms->goal = OM_GOAL_VALUE;
    for (int c = 0; c < view->problem.tasks.count; c++) {
        om_task_class *task = &view->problem.tasks.at[c];
        if (policy == OM_POLICY_RANDOM)
            task->worth = 1;
        else if (objective == OM_OBJECTIVE_IPS && KNOWLEDGE[policy].solo != OM_SOLO_MEASURED)
            task->worth /= terms->rates->best_rate[task->shape.app];
    }
    om_problem_scale_worths(&view->problem);
}

void om_policy_view_clear(om_policy_view *view)
{
    om_problem_clear(&view->problem);
    om_rates_free(view->belief);
}

void om_policy_break_ties(const om_policy_view *view, om_run *run, om_layout *layout)
{
    g_autoptr(om_board) board = om_board_new(&view->problem, layout);
    board->weights = om_search_weights(board, om_board_objective(board));
    om_shuffle(board, &run->random, view->policy == OM_POLICY_RANDOM ? RANDOM_SWEEPS : TIE_SWEEPS);
    om_outcome shuffled = {.layout = *layout, .objective = -INFINITY};
    om_outcome_offer(&shuffled, board);
    *layout = shuffled.layout;
}
