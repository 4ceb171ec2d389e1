/* The LP behind the quotes. */
#include "place/admit.h"
#include "place/lp/relax.h"
#include "place/merge.h"
#include "place/online/market.h"
#include "profile/watts.h"

enum {
    BISECTIONS = 60
};

static const double GAP = 0.001;
static const double QUOTING_WORK = 3e8;      /* about half a second */
static const double LATE_QUOTING_WORK = 5e5; /* for newcomers, while callers wait */

static int compare_priorities(const void *a, const void *b)
{
    return OM_COMPARE(((const om_demand *)b)->priority, ((const om_demand *)a)->priority);
}

static double slots_at_level(const om_demand *demands, int count, double level)
{
    double slots = 0;
    for (int i = 0; i < count; i++)
        slots += MIN(demands[i].tasks * demands[i].terms.slots, level * demands[i].weight);
    return slots;
}

/* Cuts demands of one priority down to their weighted max-min shares. Returns the slots they
 * take. */
static double share_out(om_demand *demands, int count, double slots)
{
    double low = 1e-24;
    double high = 1e24;
    if (slots_at_level(demands, count, high) <= slots)
        return slots_at_level(demands, count, high);
    for (int i = 0; i < BISECTIONS; i++) {
        double level = sqrt(low * high);
        *(slots_at_level(demands, count, level) > slots ? &high : &low) = level;
    }
    for (int i = 0; i < count; i++)
        demands[i].tasks = slots_at_level(&demands[i], 1, low) / demands[i].terms.slots;
    return slots;
}

/* The prices must be those of the tasks that will run, and not of the ones that would run
 * fastest. */
static void pose_shares(om_quotes *quotes)
{
    om_problem *problem = &quotes->problem;
    om_demand *demands = quotes->demands.at;
    double slots = 0;
    for (int k = 0; k < problem->nodes.count; k++)
        slots += (double)problem->nodes.at[k].nodes * om_problem_machine(problem, k)->slots;
    om_vector_sort(quotes->demands, compare_priorities);
    for (int first = 0, end = 0; first < quotes->demands.count; first = end) {
        while (end < quotes->demands.count && demands[end].priority == demands[first].priority)
            end++;
        slots -= share_out(demands + first, end - first, slots);
    }

    double tasks = 1e-6;
    double worth = 0;
    for (int i = 0; i < quotes->demands.count; i++) {
        int whole = (int)(floor(tasks + demands[i].tasks) - floor(tasks));
        tasks += demands[i].tasks;
        worth += demands[i].tasks * demands[i].terms.worth;
        if (whole == 0)
            continue;
        om_quotes_add_class(quotes, demands[i].app, demands[i].terms);
        problem->tasks.at[problem->tasks.count - 1].tasks = whole;
    }
    quotes->unit = worth > 0 ? worth / tasks : 1;
    om_problem_count_levels(problem, 1);
}

static void keep_solution(om_quotes *quotes, const om_master *master, double worth_unit)
{
    const om_problem *solved = master->problem;
    om_master_used_mixes(master, &quotes->mixes);
    quotes->watt_price = master->prices.cap * worth_unit;
    for (int k = 0; k < solved->nodes.count; k++)
        quotes->node_prices.at[k] = master->prices.node[k] * worth_unit;
    quotes->task_prices = g_new(double, solved->tasks.count);
    for (int c = 0; c < solved->tasks.count; c++) {
        const om_task_class *task = &solved->tasks.at[c];
        const om_rules *rules = om_problem_rules(solved, c);
        quotes->task_prices[c] = master->prices.task[c] * worth_unit;
        om_quotes_add_class(quotes, task->shape.app,
                            (om_task_terms){task->worth * worth_unit, task->shape.min_speed,
                                            rules->memory_gb, rules->slots, rules->exclusive});
    }
}

static void solve(om_quotes *quotes, om_run *run)
{
    double worth_unit = om_problem_scale_worths(&quotes->problem);
    g_auto(om_merge) merge;
    om_merge_relaxed(&merge, &quotes->problem);
    quotes->problem.tasks.count = quotes->rules.count = 0;
    om_problem *problem = &merge.coarse;
    if (!om_pricer_fits(problem))
        return;

    g_auto(om_layout) seeds = {0};
    om_admit_greedily(problem, run, &seeds);
    /* Under a cap, greed spends the watts on too few tasks. */
    if (isfinite(problem->terms.power_cap) && !om_admit_is_whole(problem)) {
        double whole = om_deadline_shorten(&run->deadline, 0.5);
        om_admit(problem, run, &seeds);
        run->deadline.at_seconds = whole;
    }
    g_autoptr(om_relaxation) relaxation = om_relaxation_new(problem, run, &seeds, 0);
    om_relaxation_solve(relaxation, false);
    if (relaxation->is_solved)
        keep_solution(quotes, relaxation->master, worth_unit);
}

void om_quotes_solve(om_quotes *quotes, om_deadline deadline)
{
    om_terms *terms = &quotes->problem.terms;
    om_run run = {.deadline = deadline, .gap = GAP};
    om_error unknown_watts;
    if (!(terms->power_cap >= om_problem_empty_watts(&quotes->problem)) ||
        (isfinite(terms->power_cap) && !om_watts_require(terms->rates, "a cap", &unknown_watts)))
        terms->power_cap = INFINITY;
    pose_shares(quotes);
    if (quotes->problem.tasks.count > 0)
        solve(quotes, &run);

    /* Quoted here, so that the placer only has to look them up. One of each app comes first. */
    const om_keys *apps = &quotes->model->input->cluster.app_names;
    quotes->work_left = QUOTING_WORK;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < quotes->demands.count; i++)
            if (pass == 1 || quotes->last_of_app[quotes->demands.at[i].app] < 0)
                om_quotes_task(quotes, om_names_get(apps, quotes->demands.at[i].app),
                               quotes->demands.at[i].terms);
    quotes->work_left = LATE_QUOTING_WORK;
}
