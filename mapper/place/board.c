#include "place/board.h"

static int share_room(const om_board *board, int node_class)
{
    return MIN(om_problem_machine(board->problem, node_class)->slots, board->problem->tasks.count);
}

static int add_stack(om_board *board, om_stack stack)
{
    int room = share_room(board, stack.node_class);
    stack.first_share = board->shares.count;
    (void)om_vector_extend(board->shares, room);
    (void)om_vector_extend(board->speeds, room);
    om_vector_push(board->stacks, stack);
    return board->stacks.count - 1;
}

static void write_stack(om_board *board, int index, const om_edit *edit)
{
    om_stack *stack = &board->stacks.at[index];
    stack->setting = edit->setting;
    stack->size = edit->size;
    stack->score = edit->score;
    stack->free_slots = om_problem_machine(board->problem, stack->node_class)->slots -
                        om_shares_total(edit->shares, edit->size);
    for (int i = 0; i < edit->size; i++) {
        board->shares.at[stack->first_share + i] = edit->shares[i];
        board->speeds.at[stack->first_share + i] = edit->speeds[i];
    }
}

static void count_started(om_board *board, const om_share *shares, int size, int copies)
{
    for (int i = 0; i < size; i++) {
        board->waiting[shares[i].id] -= copies * shares[i].count;
        board->missing[board->problem->tasks.at[shares[i].id].level] -= copies * shares[i].count;
    }
}

/* Adds as many nodes with this mix as the rules and quotas allow, and returns how many. */
static int import_group(om_board *board, om_mix mix, int nodes)
{
    const om_problem *problem = board->problem;
    om_edit *edit = &board->change.edits[0];
    edit->setting = mix.setting;
    edit->size = mix.size;
    for (int i = 0; i < mix.size; i++)
        edit->shares[i] = mix.shares[i];
    if (mix.size == 0 || om_problem_score(problem, mix, &edit->score, edit->speeds))
        return 0;

    for (int i = 0; i < mix.size; i++) {
        int level = problem->tasks.at[mix.shares[i].id].level;
        int of_level = mix.shares[i].count;
        for (int j = 0; j < i; j++)
            of_level +=
                problem->tasks.at[mix.shares[j].id].level == level ? mix.shares[j].count : 0;
        nodes = MIN(nodes, board->waiting[mix.shares[i].id] / mix.shares[i].count);
        nodes = MIN(nodes, board->missing[level] / of_level);
    }
    if (nodes == 0)
        return 0;
    count_started(board, mix.shares, mix.size, nodes);
    write_stack(board, add_stack(board, (om_stack){.node_class = mix.node_class, .nodes = nodes}),
                edit);
    return nodes;
}

static void allocate(om_board *board)
{
    const om_problem *problem = board->problem;
    bool has_floors = false;
    board->waiting = g_new(int, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++) {
        board->waiting[c] = problem->tasks.at[c].tasks;
        has_floors |= problem->tasks.at[c].floor > 0;
    }
    board->missing = g_new(int, problem->levels.count + 1);
    for (int level = 0; level < problem->levels.count; level++)
        board->missing[level] = problem->levels.at[level].quota;
    if (has_floors) {
        board->speed_sum = g_new0(double, problem->tasks.count);
        board->speed_step = g_new0(double, problem->tasks.count);
        board->floor_weight = g_new(double, problem->tasks.count);
        for (int c = 0; c < problem->tasks.count; c++)
            board->floor_weight[c] = MAX(problem->tasks.at[c].worth, 0.01);
    }
    for (int k = 0; k < problem->nodes.count; k++)
        board->widest = MAX(board->widest, share_room(board, k));
    for (int e = 0; e < 2; e++) {
        board->change.edits[e].shares = g_new(om_share, board->widest + 1);
        board->change.edits[e].speeds = g_new(double, board->widest + 1);
    }
}

om_board *om_board_new(const om_problem *problem, const om_layout *layout)
{
    om_board *board = g_new0(om_board, 1);
    board->problem = problem;
    allocate(board);

    g_autofree int *used = g_new0(int, problem->nodes.count + 1);
    for (int g = 0; g < layout->groups.count; g++) {
        om_mix mix = om_layout_mix(layout, g);
        used[mix.node_class] += import_group(board, mix, layout->groups.at[g].nodes);
    }
    for (int k = 0; k < problem->nodes.count; k++) {
        om_clocks clocks = om_problem_clocks(problem, k);
        om_stack empty = {.node_class = k,
                          .setting = clocks.top,
                          .nodes = problem->nodes.at[k].nodes - used[k],
                          .free_slots = om_problem_machine(problem, k)->slots};
        if (empty.nodes > 0 && clocks.top < clocks.end)
            add_stack(board, empty);
    }
    om_board_settle(board);
    return board;
}

void om_board_free(om_board *board)
{
    if (!board)
        return;
    g_free(board->stacks.at);
    g_free(board->shares.at);
    g_free(board->speeds.at);
    for (int e = 0; e < 2; e++) {
        g_free(board->change.edits[e].shares);
        g_free(board->change.edits[e].speeds);
    }
    g_free(board->waiting);
    g_free(board->missing);
    g_free(board->speed_sum);
    g_free(board->speed_step);
    g_free(board->floor_weight);
    g_free(board);
}

void om_board_export(const om_board *board, om_layout *layout)
{
    g_auto(om_keys) index = {0};
    om_layout_reset(layout);
    for (int s = 0; s < board->stacks.count; s++)
        if (board->stacks.at[s].size > 0)
            om_layout_merge(layout, &index, om_board_mix(board, s), board->stacks.at[s].nodes);
}

int om_board_split(om_board *board, int stack, int nodes)
{
    om_stack part = board->stacks.at[stack];
    if (part.nodes == nodes)
        return stack;
    board->stacks.at[stack].nodes -= nodes;
    part.nodes = nodes;
    int split = add_stack(board, part);
    int first = board->stacks.at[split].first_share;
    for (int i = 0; i < part.size; i++) {
        board->shares.at[first + i] = board->shares.at[part.first_share + i];
        board->speeds.at[first + i] = board->speeds.at[part.first_share + i];
    }
    return split;
}

om_edit *om_board_edit(om_board *board, int stack, int source, int out, int in)
{
    om_edit *edit = &board->change.edits[board->change.edit_count++];
    om_mix mix = om_board_mix(board, source);
    edit->stack = stack;
    edit->setting = board->stacks.at[stack].setting;
    edit->size = 0;
    for (int i = 0; i < mix.size; i++) {
        om_share share = {mix.shares[i].id, mix.shares[i].count - (mix.shares[i].id == out)};
        edit->shares[edit->size] = share;
        edit->size += share.count > 0;
    }
    if (in >= 0)
        edit->size = om_shares_add(edit->shares, edit->size, (om_share){in, 1});
    return edit;
}

om_rule om_board_score(const om_board *board, om_edit *edit)
{
    om_mix mix = {board->stacks.at[edit->stack].node_class, edit->setting, edit->size,
                  edit->shares};
    return om_problem_score(board->problem, mix, &edit->score, edit->speeds);
}

om_rule om_board_draft_start(om_board *board, int task_class, int stack, int setting)
{
    om_board_begin(board, task_class, -1);
    om_edit *edit = om_board_edit(board, stack, stack, -1, task_class);
    edit->setting = setting;
    return om_board_score(board, edit);
}

static int level_of(const om_board *board, int task_class)
{
    return task_class < 0 ? -1 : board->problem->tasks.at[task_class].level;
}

int om_board_most_copies(const om_board *board)
{
    const om_change *change = &board->change;
    int copies = G_MAXINT;
    for (int e = 0; e < change->edit_count; e++)
        copies = MIN(copies, board->stacks.at[change->edits[e].stack].nodes);
    if (change->edit_count == 2 && change->edits[0].stack == change->edits[1].stack)
        copies /= 2;
    if (change->started >= 0)
        copies = MIN(copies, board->waiting[change->started]);
    if (change->started >= 0 &&
        level_of(board, change->started) != level_of(board, change->stopped))
        copies = MIN(copies, board->missing[level_of(board, change->started)]);
    return copies;
}

static om_score score_step(const om_board *board, int copies)
{
    om_score step = {0};
    for (int e = 0; e < board->change.edit_count; e++) {
        const om_edit *edit = &board->change.edits[e];
        step.value += copies * (edit->score.value - board->stacks.at[edit->stack].score.value);
        step.watts += copies * (edit->score.watts - board->stacks.at[edit->stack].score.watts);
    }
    return step;
}

double om_board_watts_after(const om_board *board)
{
    return board->watts + score_step(board, 1).watts;
}

static void add_speeds(double *sums, const om_share *shares, const double *speeds, int size,
                       int copies)
{
    for (int i = 0; i < size; i++)
        sums[shares[i].id] += speeds[i] * shares[i].count * copies;
}

static void add_speed_steps(const om_board *board, double *sums, int copies)
{
    for (int e = 0; e < board->change.edit_count; e++) {
        const om_edit *edit = &board->change.edits[e];
        const om_stack *old = &board->stacks.at[edit->stack];
        add_speeds(sums, edit->shares, edit->speeds, edit->size, copies);
        add_speeds(sums, board->shares.at + old->first_share, board->speeds.at + old->first_share,
                   old->size, -copies);
    }
}

/* The cost of these classes falling further under their floors. Clears their steps. */
static double take_floor_steps(om_board *board, const om_share *shares, int size)
{
    double deficit = 0;
    for (int i = 0; i < size; i++) {
        int c = shares[i].id;
        double under = board->problem->tasks.at[c].floor - board->speed_sum[c];
        deficit += board->floor_weight[c] * (MAX(0, under - board->speed_step[c]) - MAX(0, under));
        board->speed_step[c] = 0;
    }
    return deficit;
}

static double floor_step(om_board *board, int copies)
{
    double deficit = 0;
    add_speed_steps(board, board->speed_step, copies);
    for (int e = 0; e < board->change.edit_count; e++) {
        const om_edit *edit = &board->change.edits[e];
        om_mix old = om_board_mix(board, edit->stack);
        deficit += take_floor_steps(board, edit->shares, edit->size);
        deficit += take_floor_steps(board, old.shares, old.size);
    }
    return deficit;
}

static double missing_weight(const om_board *board, int task_class)
{
    om_level_role role =
        task_class < 0 ? OM_SPARE : om_problem_level(board->problem, task_class)->role;
    return role == OM_CLOSED ? board->weights.closed_task_missing : role == OM_OPEN;
}

double om_board_gain(om_board *board, int copies)
{
    const om_weights *weights = &board->weights;
    om_score step = score_step(board, copies);
    double over = board->watts - board->problem->terms.power_cap;
    double gain = weights->value * step.value - weights->watt * step.watts -
                  weights->watt_over_cap * (MAX(0, over + step.watts) - MAX(0, over));
    gain += copies * (missing_weight(board, board->change.started) -
                      missing_weight(board, board->change.stopped));
    return board->speed_sum ? gain - floor_step(board, copies) : gain;
}

void om_board_apply(om_board *board, int copies)
{
    const om_change *change = &board->change;
    om_score step = score_step(board, copies);
    board->value += step.value;
    board->watts += step.watts;
    if (board->speed_sum)
        add_speed_steps(board, board->speed_sum, copies);
    for (int e = 0; e < change->edit_count; e++) {
        const om_edit *edit = &change->edits[e];
        om_mix old = om_board_mix(board, edit->stack);
        count_started(board, old.shares, old.size, -copies);
        count_started(board, edit->shares, edit->size, copies);
    }
    for (int e = 0; e < change->edit_count; e++)
        write_stack(board, om_board_split(board, change->edits[e].stack, copies),
                    &change->edits[e]);
}

om_breaches om_board_settle(om_board *board)
{
    const om_problem *problem = board->problem;
    board->value = 0;
    board->watts = om_problem_empty_watts(problem);
    if (board->speed_sum)
        memset(board->speed_sum, 0, problem->tasks.count * sizeof(double));
    for (int s = 0; s < board->stacks.count; s++) {
        const om_stack *stack = &board->stacks.at[s];
        board->value += stack->nodes * stack->score.value;
        board->watts += stack->nodes * stack->score.watts;
        if (board->speed_sum)
            add_speeds(board->speed_sum, board->shares.at + stack->first_share,
                       board->speeds.at + stack->first_share, stack->size, stack->nodes);
    }

    om_breaches breaches = {.cap = board->watts > problem->terms.power_cap * (1 + OM_ROUNDING)};
    for (int c = 0; c < problem->tasks.count && board->speed_sum; c++)
        breaches.floor |= om_board_is_under_floor(board, c);
    for (int level = 0; level < problem->levels.count; level++)
        breaches.quota |= problem->levels.at[level].role == OM_CLOSED && board->missing[level] > 0;
    return breaches;
}

double om_board_objective(const om_board *board)
{
    const om_problem *problem = board->problem;
    if (problem->terms.goal == OM_GOAL_VALUE)
        return board->value;
    if (problem->terms.goal == OM_GOAL_RATIO)
        return board->value > 0 ? board->value / board->watts : 0;
    int placed = 0;
    for (int level = 0; level < problem->levels.count; level++)
        if (problem->levels.at[level].role == OM_OPEN)
            placed += problem->levels.at[level].quota - board->missing[level];
    return placed;
}
