/* Setting a board up from a layout that may break its problem's rules. */
#include "place/board.h"

/* On how many nodes, of `nodes`, an empty stack can be given what is drafted. */
static int room_for(om_board *board, int nodes)
{
    const om_problem *problem = board->problem;
    om_edit *edit = &board->change.edits[0];
    if (edit->free_slots < 0 || om_board_score(board, edit))
        return 0;
    nodes = MIN(nodes, om_board_rack_room(board));
    for (int i = 0; i < edit->size; i++) {
        int level = problem->tasks.at[edit->shares[i].id].level;
        int of_level = edit->shares[i].count;
        for (int j = 0; j < i; j++)
            of_level +=
                problem->tasks.at[edit->shares[j].id].level == level ? edit->shares[j].count : 0;
        nodes = MIN(nodes, board->waiting[edit->shares[i].id] / edit->shares[i].count);
        nodes = MIN(nodes, board->missing[level] / of_level);
    }
    return nodes;
}

/* The same at whichever clock allows it, if its own does not. */
static int room_at_any_clock(om_board *board, om_mix mix, int nodes)
{
    om_edit *edit = &board->change.edits[0];
    om_clocks clocks = om_problem_clocks(board->problem, mix.node_class);
    int own = edit->setting;
    int room = room_for(board, nodes);
    for (int setting = clocks.top; setting < clocks.end && room == 0; setting++) {
        edit->setting = setting;
        room = setting == own ? 0 : room_for(board, nodes);
    }
    if (room == 0)
        edit->setting = own;
    return room;
}

static void add_while_valid(om_board *board, om_mix mix, om_share share)
{
    om_edit *edit = &board->change.edits[0];
    for (int i = 0; i < share.count; i++) {
        om_edit_add(board, edit, share.id, 1);
        if (room_at_any_clock(board, mix, 1) == 0) {
            om_edit_add(board, edit, share.id, -1);
            return;
        }
    }
}

/* Drafts what can be kept of a mix: pinned tasks first, then by priority. */
static void salvage(om_board *board, om_mix mix)
{
    const om_problem *problem = board->problem;
    om_edit_empty(board, &board->change.edits[0]);
    for (int i = 0; i < mix.size; i++) {
        int pinned = om_problem_resident(problem, mix.node_class, mix.shares[i].id).pinned;
        add_while_valid(board, mix, (om_share){mix.shares[i].id, MIN(pinned, mix.shares[i].count)});
    }
    for (int level = -1, next = 0; next < G_MAXINT; level = next) {
        next = G_MAXINT;
        for (int i = 0; i < mix.size; i++) {
            om_share share = mix.shares[i];
            int own = problem->tasks.at[share.id].level;
            share.count -= om_problem_resident(problem, mix.node_class, share.id).pinned;
            if (own == level)
                add_while_valid(board, mix, share);
            next = own > level ? MIN(next, own) : next;
        }
    }
}

static void import_group(om_board *board, int empty_stack, om_mix mix, int nodes)
{
    while (nodes > 0) {
        om_board_begin(board, -1, -1);
        om_edit *edit = om_board_edit(board, empty_stack, empty_stack);
        edit->setting = mix.setting;
        for (int i = 0; i < MIN(mix.size, board->widest + 1); i++)
            om_edit_add(board, edit, mix.shares[i].id, mix.shares[i].count);
        int room = mix.size > board->widest ? 0 : room_at_any_clock(board, mix, nodes);
        if (room == 0) {
            salvage(board, mix);
            room = room_for(board, nodes);
        }
        if (edit->size == 0)
            return;
        om_board_apply(board, room);
        nodes -= room;
    }
}

static bool has_pins(const om_problem *problem, int node_class)
{
    const om_node_class *node = &problem->nodes.at[node_class];
    for (int r = 0; r < node->resident_count; r++)
        if (problem->residents.at[node->first_resident + r].pinned > 0)
            return true;
    return false;
}

om_board *om_board_new(const om_problem *problem, const om_layout *layout)
{
    om_board *board = om_board_new_empty(problem);
    g_autofree int *empty_stack = om_ints_filled(problem->nodes.count, -1);
    for (int s = 0; s < board->stacks.count; s++)
        empty_stack[board->stacks.at[s].node_class] = s;
    /* Nodes with pins go first, so that it is not they that find a rack full. */
    for (int pass = 0; pass < 2; pass++) {
        for (int g = 0; g < layout->groups.count; g++) {
            om_mix mix = om_layout_mix(layout, g);
            if (empty_stack[mix.node_class] >= 0 &&
                has_pins(problem, mix.node_class) == (pass == 0))
                import_group(board, empty_stack[mix.node_class], mix, layout->groups.at[g].nodes);
        }
    }
    om_board_settle(board);
    return board;
}
