#include "place/solver.h"

#include "place/admit.h"
#include "place/energy.h"
#include "place/fair.h"
#include "place/optimize.h"
#include "place/policy.h"
#include "place/pose.h"
#include "profile/watts.h"

enum {
    MOST_READMISSIONS = 4,
    MOST_DRAWS = 64,
    DRAWN_TASKS = 16384
};

/* Of the time that is left, for a stage that another follows. */
static const double STAGE_SHARE_OF_TIME = 0.5;

const char *om_settings_watts_purpose(const om_plan_settings *settings)
{
    if (settings->objective == OM_OBJECTIVE_ENERGY)
        return "the energy objective";
    return isfinite(settings->power_cap_watts) ? "the power cap" : NULL;
}

static bool check_watts(const om_solver *solver, om_error *error)
{
    const char *purpose = om_settings_watts_purpose(&solver->settings);
    double cap = solver->settings.power_cap_watts;
    double empty_watts = om_problem_empty_watts(&solver->jobs);
    if (purpose && !om_watts_require(solver->rates, purpose, error))
        return false;
    return cap * (1 + OM_ROUNDING) >= empty_watts ||
           om_fail(error, OM_ERROR_INPUT,
                   "the power cap of %.10g W is below the %.10g W that the empty cluster draws%s",
                   cap, empty_watts,
                   solver->settings.power_down ? "" : " unless it is powered down");
}

static void admit(om_solver *solver)
{
    om_problem *problem = &solver->merge.coarse;
    om_merge_equal(&solver->merge, &solver->jobs);
    om_admit_greedily(problem, &solver->run, &solver->admitted);
    /* Priorities split classes, so they are ignored for as long as everything fits. */
    if (!om_admit_is_whole(problem) && om_pose_priorities(&solver->jobs)) {
        om_merge_clear(&solver->merge);
        om_merge_equal(&solver->merge, &solver->jobs);
        om_layout_reset(&solver->admitted);
        om_admit_greedily(problem, &solver->run, &solver->admitted);
    }
    double whole = om_deadline_shorten(&solver->run.deadline, STAGE_SHARE_OF_TIME);
    solver->admitted_all_it_can =
        om_admit_is_whole(problem) || om_admit(problem, &solver->run, &solver->admitted);
    solver->run.deadline.at_seconds = whole;
}

om_solver *om_solver_new(const om_input *input, const om_plan_settings *settings, om_error *error)
{
    if (!om_plan_check_settings(settings, error))
        return NULL;
    if (!input->profile_app) {
        om_fail(error, OM_ERROR_SETTINGS, "planning needs nodes and jobs, not only profiles");
        return NULL;
    }
    g_autoptr(om_solver) solver = g_new0(om_solver, 1);
    solver->input = input;
    solver->settings = *settings;
    solver->run =
        (om_run){.deadline = {.at_seconds = om_clock_seconds() + settings->time_limit_seconds,
                              .cancelled = settings->cancelled,
                              .context = settings->context},
                 .random = {om_scramble(settings->seed)},
                 .gap = settings->gap,
                 .search_only = settings->solver == OM_SOLVER_SEARCH};
    solver->rates = om_rates_new(input, error);
    if (!solver->rates)
        return NULL;
    solver->worth_unit = om_pose(&solver->jobs, solver->rates, settings);
    if (!check_watts(solver, error))
        return NULL;
    admit(solver);
    return g_steal_pointer(&solver);
}

void om_solver_free(om_solver *solver)
{
    if (!solver)
        return;
    om_layout_clear(&solver->admitted);
    om_merge_clear(&solver->merge);
    om_problem_clear(&solver->jobs);
    om_rates_free(solver->rates);
    g_free(solver);
}

void om_answer_clear(om_answer *answer)
{
    om_layout_clear(&answer->placement);
    g_free(answer->floors);
}

/* Improves `layout` for the problem's goal. Returns the bound, or NaN if no valid layout was found.
 */
static double improve(om_problem *problem, om_run *run, bool is_fair, om_layout *layout)
{
    if (is_fair)
        return om_fair(problem, run, layout);
    g_auto(om_outcome) best = {.objective = -INFINITY};
    om_layout_copy(&best.layout, layout);
    om_optimize(problem, run, &best);
    om_layout_copy(layout, &best.layout);
    return best.objective > -INFINITY ? best.bound : NAN;
}

typedef struct {
    om_policy policy;
    bool with_bound;
    bool is_fair;
} pursuit;

/* As `improve`, but knowing only what the policy knows. */
static double pursue(om_solver *solver, const om_problem *problem, pursuit how, om_layout *layout)
{
    om_run *run = &solver->run;
    double bound = INFINITY;
    if (how.policy != OM_POLICY_MCS && how.with_bound) {
        g_auto(om_layout) unused = {0};
        om_layout_copy(&unused, layout);
        double whole = om_deadline_shorten(&run->deadline, STAGE_SHARE_OF_TIME);
        bound = pursue(solver, problem, (pursuit){OM_POLICY_MCS, true, how.is_fair}, &unused);
        run->deadline.at_seconds = whole;
    }

    /* Reseeded, so that a stage gives the same layout whatever ran before it. */
    run->random.state = om_scramble(~solver->settings.seed);
    g_auto(om_policy_view) view;
    om_policy_view_init(&view, problem, how.policy, solver->settings.objective);
    double own_bound =
        improve(&view.problem, run, how.is_fair && how.policy != OM_POLICY_RANDOM, layout);
    if (how.policy == OM_POLICY_MCS || isnan(own_bound))
        return own_bound;
    om_policy_break_ties(&view, run, layout);
    return isnan(bound) ? INFINITY : bound;
}

/* Where admission proved nothing, a better layout can open up room, and tasks come first. */
static double pursue_admitted(om_solver *solver, pursuit how, om_layout *layout)
{
    om_problem *problem = &solver->merge.coarse;
    for (int round = 0;; round++) {
        om_layout_copy(layout, &solver->admitted);
        double bound = pursue(solver, problem, how, layout);
        if (solver->admitted_all_it_can || round == MOST_READMISSIONS ||
            !om_admit_greedily(problem, &solver->run, layout))
            return bound;
        om_layout_copy(&solver->admitted, layout);
    }
}

/* Replaces the fastest placement with the one that draws the least for its speed. */
static bool save_energy(om_solver *solver, pursuit how, om_answer *answer, om_error *error)
{
    double max_slowdown = solver->settings.max_slowdown;
    g_auto(om_problem) jobs = {0};
    om_problem_copy(&jobs, &solver->jobs);
    jobs.levels.count = 0;
    om_vector_append(jobs.levels, solver->merge.coarse.levels);
    answer->floors = om_energy_floors(&jobs, &answer->placement, max_slowdown);
    om_energy_pose(&jobs, answer->floors, max_slowdown);

    g_auto(om_merge) merge;
    g_auto(om_layout) layout = {0};
    om_merge_equal(&merge, &jobs);
    om_merge_lift(&merge, &answer->placement, &layout);
    double ratio = pursue(solver, &merge.coarse, how, &layout);
    if (isnan(ratio))
        return om_fail(error, OM_ERROR_INPUT,
                       "found no plan that keeps within the slowdown of %g: the fastest plan %s "
                       "lowers clocks by more than that; allow more slowdown%s",
                       max_slowdown,
                       isfinite(jobs.terms.power_cap) ? "under the power cap" : "itself",
                       isfinite(jobs.terms.power_cap) ? " or more watts" : "");
    om_merge_deal(&merge, &layout, &answer->placement);
    answer->bound = 1 / (ratio * solver->worth_unit);
    return true;
}

bool om_solver_answer(om_solver *solver, om_policy policy, bool with_bound, om_answer *answer,
                      om_error *error)
{
    om_objective objective = solver->settings.objective;
    bool is_energy = objective == OM_OBJECTIVE_ENERGY;
    pursuit how = {policy, with_bound && !is_energy, objective == OM_OBJECTIVE_FAIR};
    g_auto(om_layout) layout = {0};
    solver->run.unproven = false;

    double whole = om_deadline_shorten(&solver->run.deadline, is_energy ? STAGE_SHARE_OF_TIME : 1);
    answer->bound = pursue_admitted(solver, how, &layout) * (how.is_fair ? 1 : solver->worth_unit);
    solver->run.deadline.at_seconds = whole;
    om_merge_deal(&solver->merge, &layout, &answer->placement);

    how.with_bound = with_bound;
    if (is_energy && !save_energy(solver, how, answer, error))
        return false;
    om_pose_name_nodes(&solver->input->cluster, &answer->placement);
    answer->is_proven = !solver->run.unproven &&
                        (solver->admitted_all_it_can || om_admit_is_whole(&solver->merge.coarse));
    return true;
}

void om_solver_draw(om_solver *solver, void (*visit)(const om_layout *placement, void *context),
                    void *context)
{
    g_auto(om_layout) layout = {0};
    g_auto(om_layout) placement = {0};
    g_auto(om_policy_view) view;
    om_layout_copy(&layout, &solver->admitted);
    solver->run.random.state = om_scramble(~solver->settings.seed);
    om_policy_view_init(&view, &solver->merge.coarse, OM_POLICY_RANDOM, OM_OBJECTIVE_SPEED);
    improve(&view.problem, &solver->run, false, &layout);

    const om_cluster *cluster = &solver->input->cluster;
    int size = MAX(cluster->task_count, om_keys_count(&cluster->node_names));
    for (int draw = 0; draw < CLAMP(DRAWN_TASKS / size, 1, MOST_DRAWS); draw++) {
        om_policy_break_ties(&view, &solver->run, &layout);
        om_merge_deal(&solver->merge, &layout, &placement);
        om_pose_name_nodes(cluster, &placement);
        visit(&placement, context);
    }
}
