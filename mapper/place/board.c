/* A board's stacks and totals. */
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

static void allocate(om_board *board)
{
    const om_problem *problem = board->problem;
    bool has_floors = false;
    board->waiting = g_new0(int, problem->tasks.count + 1);
    for (int c = 0; c < problem->tasks.count; c++) {
        board->waiting[c] = problem->tasks.at[c].tasks;
        has_floors |= problem->tasks.at[c].floor > 0;
    }
    board->missing = g_new0(int, problem->levels.count + 1);
    for (int level = 0; level < problem->levels.count; level++)
        board->missing[level] = problem->levels.at[level].quota;
    if (has_floors) {
        board->speed_sum = g_new0(double, problem->tasks.count);
        board->speed_step = g_new0(double, problem->tasks.count);
        board->floor_weight = g_new(double, problem->tasks.count);
        for (int c = 0; c < problem->tasks.count; c++)
            board->floor_weight[c] = MAX(problem->tasks.at[c].worth, 0.01);
    }
    om_rack_cells_init(&board->racks, problem);
    board->in_rack = g_new0(int, board->racks.count + 1);
    for (int k = 0; k < problem->nodes.count; k++)
        board->widest = MAX(board->widest, share_room(board, k));
    /* An edit may hold two nodes' worth before it is scored. */
    for (int e = 0; e < 2; e++) {
        board->change.edits[e].shares = g_new(om_share, 2 * board->widest + 1);
        board->change.edits[e].speeds = g_new(double, 2 * board->widest + 1);
    }
}

om_board *om_board_new_empty(const om_problem *problem)
{
    om_board *board = g_new0(om_board, 1);
    board->problem = problem;
    board->max_moves = problem->terms.max_moves;
    allocate(board);
    for (int k = 0; k < problem->nodes.count; k++) {
        om_clocks clocks = om_problem_clocks(problem, k);
        om_stack empty = {.node_class = k,
                          .setting = clocks.top,
                          .nodes = problem->nodes.at[k].nodes,
                          .free_slots = om_problem_machine(problem, k)->slots};
        om_problem_score(problem, (om_mix){.node_class = k}, &empty.score, NULL);
        if (clocks.top < clocks.end)
            add_stack(board, empty);
        else
            board->stranded_moves += empty.nodes * empty.score.moves;
    }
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
    om_rack_cells_clear(&board->racks);
    g_free(board->in_rack);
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

om_breaches om_board_settle(om_board *board)
{
    const om_problem *problem = board->problem;
    board->total = (om_score){-problem->terms.move_cost * board->stranded_moves,
                              om_problem_empty_watts(problem), board->stranded_moves};
    if (board->speed_sum)
        memset(board->speed_sum, 0, problem->tasks.count * sizeof(double));
    for (int s = 0; s < board->stacks.count; s++) {
        const om_stack *stack = &board->stacks.at[s];
        om_score_add(&board->total, stack->score, stack->nodes);
        if (board->speed_sum)
            om_add_speeds(board->speed_sum, om_board_mix(board, s),
                          board->speeds.at + stack->first_share, stack->nodes);
    }

    om_breaches found = {.cap = om_board_is_over_cap(board, 0),
                         .moves = board->total.moves > problem->terms.max_moves};
    for (int c = 0; c < problem->tasks.count; c++) {
        found.floor |= board->speed_sum && om_board_is_under_floor(board, c);
        found.gang |= om_board_is_partial(board, c);
    }
    for (int level = 0; level < problem->levels.count; level++)
        found.quota |= problem->levels.at[level].role == OM_CLOSED && board->missing[level] > 0;
    found.any = found.cap || found.floor || found.quota || found.gang || found.moves;
    return found;
}

void om_board_list_open(const om_board *board, om_ints *open)
{
    open->count = 0;
    for (int s = 0; s < board->stacks.count; s++)
        if (board->stacks.at[s].free_slots > 0)
            om_vector_push(*open, s);
}

bool om_board_lacks_tasks(const om_board *board)
{
    for (int level = 0; level < board->problem->levels.count; level++)
        if (board->missing[level] > 0 && board->problem->levels.at[level].role != OM_SPARE)
            return true;
    return false;
}

double om_board_objective(const om_board *board)
{
    const om_problem *problem = board->problem;
    if (problem->terms.goal == OM_GOAL_VALUE)
        return board->total.value;
    if (problem->terms.goal == OM_GOAL_RATIO)
        return board->total.value > 0 ? board->total.value / board->total.watts : 0;
    int placed = 0;
    for (int level = 0; level < problem->levels.count; level++)
        if (problem->levels.at[level].role == OM_OPEN)
            placed += problem->levels.at[level].quota - board->missing[level];
    return placed;
}
