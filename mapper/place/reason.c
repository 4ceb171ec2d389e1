#include "place/reason.h"

#include "place/capacity.h"

enum {
    MOST_TRIALS = 4000000,
    LEAST_TRIALS_EACH = 64
};

const char *om_reason_text(om_reason reason)
{
    static const char *const never[OM_RULE_TASKS + 1] = {
        [OM_RULE_REQUIRES] = "never: no node has the labels that it requires",
        [OM_RULE_PREFERS] = "never: its remote_speed is 0, and no node that it prefers suits it",
        [OM_RULE_SLOTS] = "never: the nodes that suit it have too few slots",
        [OM_RULE_MEMORY] = "never: the nodes that suit it have too little memory_gb",
        [OM_RULE_EXCLUSIVE] = "never: it is exclusive, and too few nodes suit it",
        [OM_RULE_MAX_PER_NODE] = "never: too few nodes suit it for its max_per_node",
        [OM_RULE_CANNOT_RUN] =
            "never: its app cannot run, or has no measured solo rate, on the nodes that suit it",
        [OM_RULE_MIN_SPEED] = "never: no node is fast enough for its min_speed",
        [OM_RULE_MAX_PER_RACK] = "never: too few racks suit it for its max_per_rack",
    };
    static const char *const not_now[OM_RULE_TASKS + 1] = {
        [OM_RULE_NONE] = "not now: the search ended before it found room",
        [OM_RULE_REQUIRES] = "not now: no free slot on a node with the labels that it requires",
        [OM_RULE_PREFERS] =
            "not now: no free slot on a node that it prefers, and its remote_speed is 0",
        [OM_RULE_STATE] = "not now: the nodes that could take it are down or draining",
        [OM_RULE_SLOTS] = "not now: no node that suits it has enough free slots",
        [OM_RULE_MEMORY] = "not now: no node with free slots has enough free memory_gb",
        [OM_RULE_EXCLUSIVE] = "not now: it, or a job on every node with room, is exclusive",
        [OM_RULE_AVOID] = "not now: every node with room runs a job that it must avoid",
        [OM_RULE_MAX_PER_NODE] = "not now: every node with room is at its max_per_node",
        [OM_RULE_CANNOT_RUN] =
            "not now: it cannot run on, or beside what runs on, any node with room",
        [OM_RULE_MIN_SPEED] = "not now: every free slot would break a min_speed",
        [OM_RULE_MAX_PER_RACK] = "not now: every rack with room is at its max_per_rack",
        [OM_RULE_POWER_CAP] = "not now: the power cap leaves no room",
        [OM_RULE_MAX_MOVES] = "not now: making room for it would take more than max_moves",
        [OM_RULE_PINNED] = "not now: the lower priorities that hold its room are pinned",
        [OM_RULE_ALL_OR_NONE] = "not now: it is all_or_none, and only some of its tasks would fit",
    };
    return (reason.is_never ? never : not_now)[reason.rule];
}

om_rule om_reason_against_change(om_board *board, om_rule scored)
{
    if (scored)
        return scored;
    om_score step = om_board_step(board);
    if (om_board_rack_room(board) == 0)
        return OM_RULE_MAX_PER_RACK;
    if (om_board_is_over_cap(board, step.watts))
        return OM_RULE_POWER_CAP;
    if (step.moves > 0 && board->total.moves + step.moves > board->max_moves)
        return step.moves > OM_ANY_MOVES ? OM_RULE_PINNED : OM_RULE_MAX_MOVES;
    return OM_RULE_NONE;
}

/* The last rule that stops the class's waiting tasks on a stack, at any clock; OM_RULE_NONE if they
 * fit. */
static om_rule try_stack(om_board *board, int stack, int task_class)
{
    om_clocks clocks = om_problem_clocks(board->problem, board->stacks.at[stack].node_class);
    bool is_gang = om_problem_rules(board->problem, task_class)->all_or_none;
    om_rule closest = OM_RULE_REQUIRES;
    for (int setting = clocks.top; setting < clocks.end; setting++) {
        om_rule rule = om_reason_against_change(
            board, om_board_draft_start(board, task_class, stack, setting));
        if (!rule && !is_gang)
            return OM_RULE_NONE;
        if (!rule)
            rule =
                om_board_is_over_cap(board, board->waiting[task_class] * om_board_step(board).watts)
                    ? OM_RULE_POWER_CAP
                    : OM_RULE_ALL_OR_NONE;
        closest = MAX(closest, rule);
    }
    return closest;
}

/* The move limit or the pins, if it is they that keep a task from taking the place of lower
 * ones. */
static om_rule try_preempting(om_board *board, int stack, int task_class)
{
    const om_problem *problem = board->problem;
    om_board_begin(board, -1, -1);
    om_edit *edit = om_board_edit(board, stack, stack);
    om_edit_add(board, edit, task_class, 1);
    for (int i = edit->size - 1; i >= 0; i--)
        if (problem->tasks.at[edit->shares[i].id].level > problem->tasks.at[task_class].level)
            om_edit_add(board, edit, edit->shares[i].id, -edit->shares[i].count);
    om_rule rule = om_reason_against_change(board, om_board_score(board, edit));
    return rule >= OM_RULE_MAX_MOVES ? rule : OM_RULE_NONE;
}

static om_rule why_not_now(om_board *board, const om_ints *open, int trials, int task_class)
{
    om_rule closest = OM_RULE_NONE;
    for (int i = 0; i < MIN(open->count, trials); i++) {
        om_rule rule = try_stack(board, open->at[i], task_class);
        if (!rule)
            return OM_RULE_NONE;
        closest = MAX(closest, rule);
    }
    for (int s = 0; s < MIN(board->stacks.count, trials) && board->problem->terms.is_replan; s++) {
        om_rule rule = try_preempting(board, s, task_class);
        if (rule == OM_RULE_MAX_MOVES)
            return rule;
        closest = MAX(closest, rule);
    }
    return closest ? closest : OM_RULE_SLOTS;
}

typedef struct {
    const om_solver *solver;
    om_problem
        nodes; /* the merged node classes, and one task class that stands for each job in turn */
    om_keys asked;
    OM_VECTOR(om_capacity) answers;
} surveyor;

static om_capacity capacity(surveyor *state, int job, int tasks, bool ever)
{
    state->nodes.tasks.at[0] = state->solver->posed.problem.tasks.at[job];
    struct {
        om_shape shape;
        int tasks, ever;
    } key = {state->nodes.tasks.at[0].shape, tasks, ever};
    int id = om_keys_add(&state->asked, &key, sizeof key);
    if (id == state->answers.count)
        om_vector_push(state->answers, om_capacity_of(&state->nodes, 0, tasks, ever));
    return state->answers.at[id];
}

/* The rule is OM_RULE_NONE if one more task would fit an empty cluster. */
static om_reason reason_in_empty_cluster(surveyor *state, int job, int placed)
{
    const om_cluster *cluster = &state->solver->input->cluster;
    int wanted =
        om_cluster_rules(cluster, job)->all_or_none ? cluster->jobs.at[job].tasks : placed + 1;
    om_capacity ever = capacity(state, job, wanted, true);
    if (ever.tasks < wanted)
        return (om_reason){ever.rule, true};
    return (om_reason){
        capacity(state, job, wanted, false).tasks < wanted ? OM_RULE_STATE : OM_RULE_NONE, false};
}

om_reason *om_reasons(const om_solver *solver, const om_layout *placement, const om_audit *audit)
{
    const om_cluster *cluster = &solver->input->cluster;
    const om_problem *problem = &solver->merge.coarse;
    g_auto(om_layout) layout = {0};
    om_merge_lift(&solver->merge, placement, &layout);
    g_autoptr(om_board) board = om_board_new(problem, &layout);
    om_ints open = {0};
    om_board_list_open(board, &open);
    surveyor survey = {.solver = solver, .nodes.terms = problem->terms};
    om_vector_append(survey.nodes.nodes, problem->nodes);
    om_vector_push(survey.nodes.tasks, (om_task_class){0});
    for (int k = 0; k < problem->nodes.count; k++)
        survey.nodes.nodes.at[k].resident_count = 0;

    int trials = MAX(LEAST_TRIALS_EACH, MOST_TRIALS / (problem->tasks.count + 1));
    om_reason *reasons = g_new0(om_reason, cluster->jobs.count + 1);
    g_autofree int *rule_of_class = om_ints_filled(problem->tasks.count, -1);
    for (int j = 0; j < cluster->jobs.count; j++) {
        int c = solver->merge.task_class[j];
        if (audit->jobs[j].placed == cluster->jobs.at[j].tasks)
            continue;
        reasons[j] = reason_in_empty_cluster(&survey, j, audit->jobs[j].placed);
        if (reasons[j].rule || c < 0)
            continue;
        if (rule_of_class[c] < 0)
            rule_of_class[c] = (int)why_not_now(board, &open, trials, c);
        reasons[j].rule = rule_of_class[c];
    }
    om_problem_clear(&survey.nodes);
    om_keys_clear(&survey.asked);
    g_free(survey.answers.at);
    g_free(open.at);
    return reasons;
}
