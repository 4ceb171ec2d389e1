#include "place/search.h"

#include "place/moves.h"

enum {
    COOLING_STEPS = 48,
    MENDING_STEPS = 24,
    TRIES_BETWEEN_POLLS = 512,
    MOST_SHUFFLED_SLOTS = 1 << 15,
};

static const double FINAL_HEAT = 0.02; /* as a share of the first */
static const double COUNTING_MOVE_WEIGHT = 0.05;
static const double FIRST_MOVE_PRICE = 0.4; /* as a share of a task's worth */
static const double NEXT_RUN_GROWTH = 3;
static const double NO_GAIN = 1e-11;

static double mean_worth(const om_problem *problem)
{
    double worth = 0;
    double tasks = 0;
    for (int c = 0; c < problem->tasks.count; c++) {
        worth += problem->tasks.at[c].tasks * problem->tasks.at[c].worth;
        tasks += problem->tasks.at[c].tasks;
    }
    return worth > 0 ? worth / tasks : 1;
}

/* About what one task adds to a node's draw. */
static double task_watts(const om_board *board)
{
    double watts = 0;
    double tasks = 0;
    for (int s = 0; s < board->stacks.count; s++) {
        om_mix mix = om_board_mix(board, s);
        watts += fabs(board->stacks.at[s].score.watts);
        tasks += om_shares_total(mix.shares, mix.size);
    }
    return watts > 0 ? watts / tasks : 1;
}

om_weights om_search_weights(const om_board *board, double ratio)
{
    om_goal goal = board->problem->terms.goal;
    double task_merit = goal == OM_GOAL_COUNT ? 1 : mean_worth(board->problem);
    return (om_weights){
        .value = goal != OM_GOAL_COUNT,
        .watt = goal == OM_GOAL_RATIO ? ratio : 0,
        .move = goal == OM_GOAL_COUNT ? COUNTING_MOVE_WEIGHT : 0,
        .watt_over_cap = task_merit / task_watts(board),
        .closed_task_missing = 16, /* worths are scaled so that the largest is 1 */
    };
}

/* False if the deadline cut it short. */
static bool try_changes(om_mover *mover, om_run *run, gint64 tries, double temperature,
                        bool wanders)
{
    om_board *board = mover->board;
    for (gint64 i = 0; i < tries; i++) {
        if (i % TRIES_BETWEEN_POLLS == 0 && om_deadline_passed(&run->deadline))
            return false;
        int copies = om_mover_propose(mover);
        if (copies == 0)
            continue;
        double gain = om_board_gain(board, 1);
        if (gain > NO_GAIN)
            om_mover_apply(mover, copies > 1 && om_board_gain(board, copies) > gain ? copies : 1);
        else if (gain > -NO_GAIN ? wanders
                                 : gain > -12 * temperature &&
                                       gain > temperature * log(om_random_unit(&run->random)))
            om_mover_apply(mover, 1);
    }
    return true;
}

/* A penalty works best just above the rule's true price, so it rises while the rule is broken and
 * eases while it is kept. At the end all rise, or mending one rule would only break the next. */
static void adapt_penalties(om_board *board, om_breaches breaches, double if_broken, double if_kept)
{
    board->weights.watt_over_cap *= breaches.cap ? if_broken : if_kept;
    board->weights.closed_task_missing *= breaches.quota ? if_broken : 1;
    for (int c = 0; c < board->problem->tasks.count && board->speed_sum; c++)
        board->floor_weight[c] *= om_board_is_under_floor(board, c) ? if_broken : if_kept;
}

/* An anneal that the deadline would stop while still hot is worthless, and so is time too short for
 * a longer one to follow. Either way its steps are fitted to the time that is left. */
static gint64 fit_to_deadline(om_run *run, gint64 tries, double seconds, int steps_left)
{
    double affordable = (run->deadline.at_seconds - om_clock_seconds()) / (steps_left + 0.5);
    if (seconds * NEXT_RUN_GROWTH <= affordable)
        return tries;
    run->deadline.timed_out = true;
    return (gint64)((double)tries * CLAMP(affordable / seconds, 0, NEXT_RUN_GROWTH)) + 1;
}

/* Where moves are limited they start dear and get cheaper, so that the best are made first. */
static void price_moves(om_board *board, double worth, double progress)
{
    const om_terms *terms = &board->problem->terms;
    if (terms->goal != OM_GOAL_COUNT && terms->max_moves < OM_ANY_MOVES)
        board->weights.move =
            MAX(0, FIRST_MOVE_PRICE * worth - terms->move_cost) * pow(MAX(0, 1 - progress), 2);
}

void om_search(om_board *board, om_run *run, om_outcome *best, om_effort effort)
{
    const om_terms *terms = &board->problem->terms;
    g_auto(om_mover) mover;
    om_mover_init(&mover, board, &run->random);
    /* Clocks bear on how many tasks fit mainly through a cap, and a running cluster's should not
     * wander. */
    mover.keep_clocks = effort.keep_clocks || (terms->is_replan && terms->goal == OM_GOAL_COUNT &&
                                               isinf(terms->power_cap));
    int steps = effort.heat > 0 ? COOLING_STEPS : 1;
    gint64 tries_per_step = effort.tries / steps + 1;
    double worth = terms->goal == OM_GOAL_COUNT ? 1 : mean_worth(board->problem);

    if (effort.heat > 0 && terms->goal == OM_GOAL_VALUE) {
        mover.tolerance = 0.2 * worth;
        mover.tolerance_step = 1e-4 * worth;
    }

    om_breaches breaches = om_outcome_offer(best, board);
    for (int step = 0; step < steps + MENDING_STEPS; step++) {
        bool is_hot = step + 1 < steps;
        double temperature =
            is_hot ? effort.heat * worth * pow(FINAL_HEAT, (double)step / steps) : 0;
        bool wanders = effort.heat > 0 || terms->goal == OM_GOAL_COUNT || breaches.quota;
        double start = om_clock_seconds();
        price_moves(board, worth, (step + 1.0) / steps);
        om_mover_survey(&mover);
        bool in_time = try_changes(&mover, run, tries_per_step, temperature, wanders);
        breaches = om_outcome_offer(best, board);
        if (!in_time || om_run_is_near(run, terms->goal, best->objective, best->bound) ||
            (!is_hot && !breaches.any))
            return;
        adapt_penalties(board, breaches, is_hot ? 1.25 : 2, is_hot ? 0.95 : 1.5);
        if (terms->goal == OM_GOAL_RATIO && best->objective > 0)
            board->weights.watt = best->objective;
        if (is_hot)
            tries_per_step =
                fit_to_deadline(run, tries_per_step, om_clock_seconds() - start, steps - step);
    }
}

/* Splits stacks into single nodes or, in a very large cluster, into equal bundles that move as one.
 * Returns how many slots there then are to shuffle. */
static gint64 split_stacks(om_board *board)
{
    gint64 slots = 0;
    for (int s = 0; s < board->stacks.count; s++)
        slots += (gint64)board->stacks.at[s].nodes *
                 om_problem_machine(board->problem, board->stacks.at[s].node_class)->slots;
    int bundle = (int)(slots / MOST_SHUFFLED_SLOTS) + 1;
    slots = 0;
    for (int s = 0; s < board->stacks.count; s++) {
        while (board->stacks.at[s].nodes > bundle)
            om_board_split(board, s, bundle);
        while (board->stacks.at[s].nodes > 1 && board->stacks.at[s].nodes < bundle)
            om_board_split(board, s, 1);
        slots += om_problem_machine(board->problem, board->stacks.at[s].node_class)->slots;
    }
    return slots;
}

void om_shuffle(om_board *board, om_random *random, int sweeps)
{
    g_auto(om_mover) mover;
    om_mover_init(&mover, board, random);
    mover.keep_clocks = mover.is_uniform = true;
    const om_change *change = &board->change;

    for (gint64 tries = sweeps * split_stacks(board) + 64; tries > 0; tries--) {
        int copies = om_mover_propose(&mover);
        if (copies > 0 && copies == board->stacks.at[change->edits[0].stack].nodes &&
            copies == board->stacks.at[change->edits[change->edit_count - 1].stack].nodes &&
            fabs(om_board_gain(board, copies)) < NO_GAIN * copies)
            om_mover_apply(&mover, copies);
    }
}
