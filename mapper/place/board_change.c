/* Drafting, weighing and applying a change to a board. */
#include "place/board.h"

/* Moves above the limit are to be undone whatever that costs. */
static const double EXCESS_MOVE_WEIGHT = 1000;

om_edit *om_board_edit(om_board *board, int stack, int source)
{
    const om_stack *from = &board->stacks.at[source];
    const om_stack *to = &board->stacks.at[stack];
    om_edit *edit = &board->change.edits[board->change.edit_count++];
    edit->stack = stack;
    edit->setting = to->setting;
    edit->size = from->size;
    edit->free_slots = from->free_slots;
    if (source != stack)
        edit->free_slots += om_problem_machine(board->problem, to->node_class)->slots -
                            om_problem_machine(board->problem, from->node_class)->slots;
    for (int i = 0; i < from->size; i++)
        edit->shares[i] = board->shares.at[from->first_share + i];
    return edit;
}

void om_edit_empty(const om_board *board, om_edit *edit)
{
    edit->size = 0;
    edit->free_slots =
        om_problem_machine(board->problem, board->stacks.at[edit->stack].node_class)->slots;
}

om_rule om_board_score(const om_board *board, om_edit *edit)
{
    return om_problem_score(board->problem, om_edit_mix(board, edit), &edit->score, edit->speeds);
}

om_rule om_board_draft_start(om_board *board, int task_class, int stack, int setting)
{
    om_board_begin(board, task_class, -1);
    om_edit *edit = om_board_edit(board, stack, stack);
    edit->setting = setting;
    om_edit_add(board, edit, task_class, 1);
    return om_board_score(board, edit);
}

om_rule om_board_draft_clock(om_board *board, int stack, int setting)
{
    om_board_begin(board, -1, -1);
    om_edit *edit = om_board_edit(board, stack, stack);
    edit->setting = setting;
    return om_board_score(board, edit);
}

om_score om_board_step(const om_board *board)
{
    om_score step = {0};
    for (int e = 0; e < board->change.edit_count; e++) {
        const om_edit *edit = &board->change.edits[e];
        const om_score *old = &board->stacks.at[edit->stack].score;
        step.value += edit->score.value - old->value;
        step.watts += edit->score.watts - old->watts;
        step.moves += edit->score.moves - old->moves;
    }
    return step;
}

/* How many tasks of a class the change adds to the rack of one cell. */
static int rack_step(const om_board *board, int task_class, int cell)
{
    int step = 0;
    for (int e = 0; e < board->change.edit_count; e++) {
        om_mix mix = om_edit_mix(board, &board->change.edits[e]);
        if (om_rack_cell(&board->racks, mix.node_class, task_class) == cell)
            step += om_mix_count(mix, task_class) -
                    om_mix_count(om_board_mix(board, board->change.edits[e].stack), task_class);
    }
    return step;
}

int om_board_rack_room(const om_board *board)
{
    int copies = G_MAXINT;
    for (int e = 0; e < board->change.edit_count && board->racks.count > 0; e++) {
        om_mix mix = om_edit_mix(board, &board->change.edits[e]);
        for (int i = 0; i < mix.size; i++) {
            int c = mix.shares[i].id;
            int cell = om_rack_cell(&board->racks, mix.node_class, c);
            int step = cell < 0 ? 0 : rack_step(board, c, cell);
            if (step > 0)
                copies = MIN(copies, (om_problem_rules(board->problem, c)->max_per_rack -
                                      board->in_rack[cell]) /
                                         step);
        }
    }
    return copies;
}

static int level_of(const om_board *board, int task_class)
{
    return task_class < 0 ? -1 : board->problem->tasks.at[task_class].level;
}

int om_board_most_copies(const om_board *board)
{
    const om_change *change = &board->change;
    int copies = om_board_rack_room(board);
    for (int e = 0; e < change->edit_count; e++)
        copies = MIN(copies, board->stacks.at[change->edits[e].stack].nodes);
    if (change->edit_count == 2 && change->edits[0].stack == change->edits[1].stack)
        copies = MIN(copies, board->stacks.at[change->edits[0].stack].nodes / 2);
    if (change->started >= 0)
        copies = MIN(copies, board->waiting[change->started]);
    if (change->started >= 0 &&
        level_of(board, change->started) != level_of(board, change->stopped))
        copies = MIN(copies, board->missing[level_of(board, change->started)]);
    double moves = om_board_step(board).moves;
    return moves > 0 ? (int)CLAMP((board->max_moves - board->total.moves) / moves, 0, copies)
                     : copies;
}

static void add_speed_steps(const om_board *board, double *sums, int copies)
{
    for (int e = 0; e < board->change.edit_count; e++) {
        const om_edit *edit = &board->change.edits[e];
        om_add_speeds(sums, om_edit_mix(board, edit), edit->speeds, copies);
        om_add_speeds(sums, om_board_mix(board, edit->stack),
                      board->speeds.at + board->stacks.at[edit->stack].first_share, -copies);
    }
}

static double added_excess(double excess, double step)
{
    return MAX(0, excess + step) - MAX(0, excess);
}

/* The cost of these classes falling further under their floors. Clears their steps. */
static double take_floor_steps(om_board *board, om_mix mix)
{
    double cost = 0;
    for (int i = 0; i < mix.size; i++) {
        int c = mix.shares[i].id;
        double under = board->problem->tasks.at[c].floor - board->speed_sum[c];
        cost += board->floor_weight[c] * added_excess(under, -board->speed_step[c]);
        board->speed_step[c] = 0;
    }
    return cost;
}

static double floor_step(om_board *board, int copies)
{
    double cost = 0;
    add_speed_steps(board, board->speed_step, copies);
    for (int e = 0; e < board->change.edit_count; e++) {
        const om_edit *edit = &board->change.edits[e];
        cost += take_floor_steps(board, om_edit_mix(board, edit));
        cost += take_floor_steps(board, om_board_mix(board, edit->stack));
    }
    return cost;
}

bool om_board_breaks_floor(om_board *board)
{
    return board->speed_sum && floor_step(board, 1) > OM_ROUNDING;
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
    const om_terms *terms = &board->problem->terms;
    om_score step = om_board_step(board);
    double each = weights->value * step.value - weights->watt * step.watts -
                  weights->move * step.moves +
                  (missing_weight(board, board->change.started) -
                   missing_weight(board, board->change.stopped));
    double gain = copies * each -
                  weights->watt_over_cap *
                      added_excess(board->total.watts - terms->power_cap, copies * step.watts) -
                  EXCESS_MOVE_WEIGHT *
                      added_excess(board->total.moves - terms->max_moves, copies * step.moves);
    return board->speed_sum ? gain - floor_step(board, copies) : gain;
}

static void count_started(om_board *board, om_mix mix, int copies)
{
    for (int i = 0; i < mix.size; i++) {
        om_share share = mix.shares[i];
        int cell = om_rack_cell(&board->racks, mix.node_class, share.id);
        board->waiting[share.id] -= copies * share.count;
        board->missing[level_of(board, share.id)] -= copies * share.count;
        if (cell >= 0)
            board->in_rack[cell] += copies * share.count;
    }
}

static int write_edit(om_board *board, const om_edit *edit, int copies)
{
    count_started(board, om_board_mix(board, edit->stack), -copies);
    count_started(board, om_edit_mix(board, edit), copies);
    int index = om_board_split(board, edit->stack, copies);
    om_stack *stack = &board->stacks.at[index];
    stack->setting = edit->setting;
    stack->size = edit->size;
    stack->score = edit->score;
    stack->free_slots = edit->free_slots;
    for (int i = 0; i < edit->size; i++) {
        board->shares.at[stack->first_share + i] = edit->shares[i];
        board->speeds.at[stack->first_share + i] = edit->speeds[i];
    }
    return index;
}

int om_board_apply(om_board *board, int copies)
{
    om_score_add(&board->total, om_board_step(board), copies);
    if (board->speed_sum)
        add_speed_steps(board, board->speed_sum, copies);
    int first = write_edit(board, &board->change.edits[0], copies);
    if (board->change.edit_count == 2)
        write_edit(board, &board->change.edits[1], copies);
    return first;
}
