/* A job's next best places: every way to move one of its tasks, or to swap it with another's. */
#include "place/explain.h"
#include "place/reason.h"

enum {
    MOST_TRIALS = 2000000
};

typedef struct {
    int source, target; /* stacks; the source is -1 for a waiting task */
    int displaced;      /* a job, or -1 */
    int setting;        /* of the target */
} alternative;

/* The best found on one machine type. */
typedef struct {
    alternative how;
    double gain;
    om_rule rule; /* the closest, while there is none */
} finding;

typedef struct {
    om_explainer *state;
    om_board *board;
    double unit;
    finding *findings;
} weigher;

static double speed_in(om_mix mix, const double *speeds, int job)
{
    for (int i = 0; i < mix.size; i++)
        if (mix.shares[i].id == job)
            return speeds[i];
    return 0;
}

static double speed_before(const weigher *scales, int source)
{
    const om_board *board = scales->board;
    return source < 0 ? 0
                      : speed_in(om_board_mix(board, source),
                                 board->speeds.at + board->stacks.at[source].first_share,
                                 scales->state->job);
}

static om_mix target_mix(const om_board *board)
{
    return om_edit_mix(board, &board->change.edits[0]);
}

static om_rule draft(const weigher *scales, alternative how)
{
    om_board *board = scales->board;
    int job = scales->state->job;
    bool is_start = how.source < 0;
    om_board_begin(board, is_start ? job : -1, is_start ? how.displaced : -1);
    om_edit *target = om_board_edit(board, how.target, how.target);
    target->setting = how.setting;
    om_edit_add(board, target, how.displaced, -1);
    om_edit_add(board, target, job, 1);
    om_rule rule = om_board_score(board, target);
    if (!is_start && !rule) {
        om_edit *source = om_board_edit(board, how.source, how.source);
        om_edit_add(board, source, job, -1);
        om_edit_add(board, source, how.displaced, 1);
        /* What stops the displaced task is no rule of this job's: for it, there is just no room. */
        rule = om_board_score(board, source) ? OM_RULE_SLOTS : OM_RULE_NONE;
    }
    rule = om_reason_against_change(board, rule);
    if (!rule && is_start && om_problem_rules(board->problem, job)->all_or_none)
        return OM_RULE_ALL_OR_NONE;
    return !rule && om_board_breaks_floor(board) ? OM_RULE_JOB_SLOWDOWN : rule;
}

static int machine_of(const om_board *board, int stack)
{
    return board->problem->nodes.at[board->stacks.at[stack].node_class].machine;
}

static void weigh(weigher *scales, alternative how)
{
    om_board *board = scales->board;
    const om_problem *problem = board->problem;
    int job = scales->state->job;
    /* A waiting task may only take the place of one of its own priority. */
    if (how.displaced == job ||
        (how.source < 0 && how.displaced >= 0 &&
         (problem->tasks.at[how.displaced].level != problem->tasks.at[job].level ||
          om_problem_rules(problem, how.displaced)->all_or_none)))
        return;
    finding *best = &scales->findings[machine_of(board, how.target)];
    om_rule rule = draft(scales, how);
    best->rule = MAX(best->rule, rule);
    if (rule)
        return;
    double speed = speed_in(target_mix(board), board->change.edits[0].speeds, job);
    bool is_same_place = how.source >= 0 &&
                         machine_of(board, how.source) == machine_of(board, how.target) &&
                         fabs(speed - speed_before(scales, how.source)) < 1e-9;
    double gain = om_board_gain(board, 1);
    if (!is_same_place && gain > best->gain)
        *best = (finding){how, gain, OM_RULE_NONE};
}

static void weigh_source(weigher *scales, int source)
{
    const om_board *board = scales->board;
    for (int target = 0; target < board->stacks.count; target++) {
        om_mix mix = om_board_mix(board, target);
        om_clocks clocks = om_problem_clocks(board->problem, mix.node_class);
        if (target == source && board->stacks.at[target].nodes < 2)
            continue;
        for (int i = -1; i < mix.size; i++)
            for (int setting = clocks.top; setting < clocks.end; setting++)
                if (setting == mix.setting || mix.size == 0)
                    weigh(scales,
                          (alternative){source, target, i < 0 ? -1 : mix.shares[i].id, setting});
    }
}

/* The name of the `skip`th node that is as a stack says. */
static const char *node_of(const weigher *scales, int stack, int skip)
{
    const om_plan *plan = scales->state->plan;
    om_mix mix = om_board_mix(scales->board, stack);
    const om_node_class *node_class = &scales->board->problem->nodes.at[mix.node_class];
    int node = node_class->first_node + node_class->nodes - 1; /* empty nodes come last */
    for (int g = plan->placement.groups.count - 1; g >= 0 && mix.size > 0; g--) {
        om_mix placed = om_layout_mix(&plan->placement, g);
        if (placed.node_class == mix.node_class && placed.setting == mix.setting &&
            placed.size == mix.size &&
            memcmp(placed.shares, mix.shares, mix.size * sizeof *mix.shares) == 0)
            node = plan->placement.groups.at[g].first_node +
                   MIN(skip, plan->placement.groups.at[g].nodes - 1);
    }
    return om_names_get(&plan->input->cluster.node_names, node);
}

static char *say_why(const weigher *scales, const om_explain_option *option)
{
    const om_board *board = scales->board;
    om_score step = om_board_step(board);
    double for_moves = board->problem->terms.move_cost * step.moves * scales->unit;
    double for_watts = board->weights.watt * step.watts * scales->unit;
    if (option->cost < -1e-9 * scales->unit)
        return g_strdup("it would be a little better; the search stopped before that");
    if (option->cost <= 1e-9 * scales->unit)
        return g_strdup("it would be just as good");
    if (option->cost < for_moves)
        return g_strdup("it would gain, but less than min_gain asks of a move");
    if (option->cost < for_watts)
        return g_strdup_printf("the speed is not worth %.1f W more", step.watts);
    if (option->own_gain <= 0)
        return g_strdup("it would be no faster there");
    return option->displaces ? g_strdup_printf("the place is worth more to '%s' and the others",
                                               option->displaces)
                             : g_strdup("its new neighbours would lose more than it gains");
}

static void describe(weigher *scales, finding found, om_explain_option *option)
{
    om_explainer *state = scales->state;
    om_board *board = scales->board;
    draft(scales, found.how);
    option->from = found.how.source < 0 ? NULL : node_of(scales, found.how.source, 0);
    option->to = node_of(scales, found.how.target, found.how.source == found.how.target);
    if (found.how.displaced >= 0)
        option->displaces =
            om_names_get(&state->plan->input->cluster.job_names, found.how.displaced);
    option->speed = speed_in(target_mix(board), board->change.edits[0].speeds, state->job);
    option->own_gain = (option->speed - speed_before(scales, found.how.source)) *
                       board->problem->tasks.at[state->job].worth * scales->unit;
    option->cost = -found.gain * scales->unit;
    g_autofree char *why = say_why(scales, option);
    option->why = g_string_chunk_insert(state->texts, why);
    om_layout_add(&state->mixes, target_mix(board), 1);
}

static om_explain_option make_option(weigher *scales, int machine, double slot_price)
{
    const om_problem *problem = scales->board->problem;
    const om_input *input = scales->state->plan->input;
    om_explain_option option = {.machine = om_names_get(&input->cluster.machine_names, machine),
                                .slot_price = slot_price * scales->unit,
                                .speed = NAN,
                                .own_gain = NAN,
                                .cost = NAN};
    int app = problem->tasks.at[scales->state->job].shape.app;
    for (int s = input->profile.first_setting[machine];
         s < input->profile.first_setting[machine + 1]; s++)
        option.solo_speed =
            MAX(option.solo_speed, problem->terms.rates->settings[s].apps[app].solo);
    finding found = scales->findings[machine];
    if (found.gain > -INFINITY) {
        describe(scales, found, &option);
        return option;
    }
    option.rule = om_rule_name(option.solo_speed == 0 ? OM_RULE_CANNOT_RUN : found.rule);
    g_autofree char *why = option.rule ? g_strconcat("ruled out by ", option.rule, NULL)
                                       : g_strdup("it has no other place in use");
    option.why = g_string_chunk_insert(scales->state->texts, why);
    return option;
}

static int compare_options(const void *a, const void *b)
{
    const om_explain_option *x = a;
    const om_explain_option *y = b;
    int order =
        OM_COMPARE(isnan(x->cost) ? INFINITY : x->cost, isnan(y->cost) ? INFINITY : y->cost);
    return order ? order : strcmp(x->machine, y->machine);
}

void om_explain_options(om_explainer *state, const om_solver *solver, const double *slot_prices)
{
    const om_plan *plan = state->plan;
    const om_cluster *cluster = &plan->input->cluster;
    g_auto(om_problem) problem = {0};
    om_solver_job_problem(solver, &problem);
    for (int j = 0; j < problem.tasks.count && plan->floors; j++)
        problem.tasks.at[j].floor = plan->floors[j];
    if (plan->floors) {
        problem.terms.goal = OM_GOAL_RATIO;
        problem.terms.max_clock_loss = solver->settings.max_slowdown;
    }
    if (solver->settings.objective == OM_OBJECTIVE_FAIR)
        problem.terms.least_speed = fmax(0, plan->audit.summary.slowest * (1 - OM_ROUNDING));
    g_autoptr(om_board) board = om_board_new(&problem, &plan->placement);
    board->weights = (om_weights){.value = 1, .watt = plan->floors ? om_board_objective(board) : 0};

    g_autofree finding *findings = g_new0(finding, cluster->machines.count);
    for (int m = 0; m < cluster->machines.count; m++)
        findings[m].gain = -INFINITY;
    weigher scales = {state, board, solver->posed.worth_unit, findings};
    if (state->result.job.unplaced > 0)
        weigh_source(&scales, -1);
    for (int s = 0, sources = 0; s < board->stacks.count && state->result.job.unplaced == 0; s++)
        if (om_mix_count(om_board_mix(board, s), state->job) > 0 &&
            sources++ <= MOST_TRIALS / board->shares.count)
            weigh_source(&scales, s);
    for (int m = 0; m < cluster->machines.count; m++)
        if (cluster->machines.at[m].node_count > 0)
            om_vector_push(state->options, make_option(&scales, m, slot_prices[m]));
    om_vector_sort(state->options, compare_options);
}
