/* One question for the optimizer, over classes of interchangeable tasks and nodes. */
#ifndef OM_PLACE_PROBLEM_H
#define OM_PLACE_PROBLEM_H

#include "place/layout.h"
#include "place/rule.h"

/* All that decides where a task fits. It has no padding, so that its bytes can be a key. */
typedef struct {
    double min_speed;
    int app;
    int rules; /* in om_terms.rules */
} om_shape;

typedef struct {
    om_shape shape;
    int tasks;
    int level;
    double worth; /* the value of one task at speed 1 */
    double floor; /* under the sum of its tasks' speeds */
    /* What the energy objective added to shape.min_speed. That part is not a promise to the job,
     * and need not hold at the low end of a prediction. */
    double lift;
} om_task_class;

/* The speed that its tasks must have under om_rates_for_floors. */
static inline double om_task_class_promise(const om_task_class *task)
{
    return task->shape.min_speed - task->lift;
}

/* The mean speed that its tasks must have. */
static inline double om_task_class_demand(const om_task_class *task)
{
    return MAX(task->shape.min_speed, task->floor / task->tasks);
}

/* Tasks of one class that run on a node now. */
typedef struct {
    int id;
    int count;
    int pinned; /* of those */
} om_resident;

/* It has no padding, so that its bytes can be a key. */
typedef struct {
    double fixed_moves; /* by residents whose class is not in this problem */
    int machine;
    om_node_state state;
    int site, locality;                 /* in om_geography */
    int rack;                           /* -1 if each node is its own, or no job cares */
    int first_resident, resident_count; /* sorted by id */
    int setting;                        /* that the residents run at */
    int first_node;                     /* in a posed problem */
    int nodes;
} om_node_class;

/* What labels and data make of nodes. */
typedef struct {
    om_keys sites;      /* arrays of bool: whether each requirement is met */
    om_keys localities; /* sets of the preferences that list a node */
} om_geography;

/* A pin is kept by counting its breach as more moves than are ever allowed. */
static const double OM_ANY_MOVES = 1e8;
static const double OM_PINNED_MOVES = 1e9;

typedef enum {
    OM_CLOSED, /* just its quota is to be placed */
    OM_OPEN,   /* as many as possible, up to its quota */
    OM_SPARE,  /* any number, since a co-runner can be what lets another task run */
} om_level_role;

/* Tasks of one priority; level 0 is the highest. */
typedef struct {
    int tasks;
    int quota;
    om_level_role role;
} om_level;

typedef enum {
    OM_GOAL_COUNT, /* the most tasks placed in the open levels */
    OM_GOAL_VALUE, /* the largest sum of worth x believed speed */
    OM_GOAL_RATIO, /* the most of that value per watt */
} om_goal;

typedef struct {
    const om_rates *rates;  /* decides the rules */
    const om_rates *belief; /* decides the value; the same unless a policy limits it */
    bool ignores_locality;  /* in the value, though never in the rules */
    const om_rules *rules;
    const om_geography *geography;
    om_goal goal;
    double power_cap; /* INFINITY for none */
    bool power_down;
    double max_clock_loss; /* 1 for no limit */
    double least_speed;    /* for every task, as believed */

    bool is_replan;   /* whether any node has residents */
    double move_cost; /* in value, for each resident that leaves its node */
    double max_moves;
    int lost_tasks; /* that ran on nodes which are down or gone */
} om_terms;

/* The terms of a problem with no job rules and no current placement. */
static inline om_terms om_terms_new(const om_rates *rates, double power_cap_watts, bool power_down)
{
    return (om_terms){.rates = rates,
                      .belief = rates,
                      .goal = OM_GOAL_VALUE,
                      .power_cap = power_cap_watts,
                      .power_down = power_down,
                      .max_clock_loss = 1,
                      .max_moves = OM_ANY_MOVES};
}

static inline void om_terms_forget_current(om_terms *terms)
{
    terms->is_replan = false;
    terms->lost_tasks = 0;
    terms->move_cost = 0;
    terms->max_moves = OM_ANY_MOVES;
}

typedef struct {
    om_terms terms;
    OM_VECTOR(om_task_class) tasks;
    OM_VECTOR(om_node_class) nodes;
    OM_VECTOR(om_level) levels;
    OM_VECTOR(om_resident) residents;
} om_problem;

void om_problem_clear(om_problem *problem);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_problem, om_problem_clear)

/* `copy` must be zeroed. */
void om_problem_copy(om_problem *copy, const om_problem *source);

/* Divides every worth by the largest, and returns that. */
double om_problem_scale_worths(om_problem *problem);

/* Sums each level's tasks, and asks for all of them. */
void om_problem_count_levels(om_problem *problem, int level_count);

/* How many tasks of each class a layout places. The caller frees it. */
int *om_problem_placed(const om_problem *problem, const om_layout *layout);

/* What a node class runs now, in `shares`. */
om_mix om_problem_residents(const om_problem *problem, int node_class, om_share *shares);

/* The same for every node. Replaces what `layout` holds. */
void om_problem_current(const om_problem *problem, om_layout *layout);

/* How many tasks run nowhere now. */
double om_problem_newcomers(const om_problem *problem);

/* The most moves that a valid layout can have. */
double om_problem_most_moves(const om_problem *problem);

/* The highest believed speed that any node could give a task; 0 if it could not meet the rules. */
double om_problem_peak_speed(const om_problem *problem, const om_task_class *task);

/* What the cluster draws with nothing on it; unknown draws count as 0. */
double om_problem_empty_watts(const om_problem *problem);
double om_problem_node_empty_watts(const om_problem *problem, int node_class);

int om_problem_node_count(const om_problem *problem);

/* The sum of every level's quota. */
int om_problem_total_quota(const om_problem *problem);

/* The sum of every level's quota that is open. */
int om_problem_open_quota(const om_problem *problem);

static inline const om_level *om_problem_level(const om_problem *problem, int task_class)
{
    return &problem->levels.at[problem->tasks.at[task_class].level];
}

static inline const om_rules *om_problem_rules(const om_problem *problem, int task_class)
{
    return &problem->terms.rules[problem->tasks.at[task_class].shape.rules];
}

/* `requirement` may be -1. */
static inline bool om_problem_suits(const om_problem *problem, int node_class, int requirement)
{
    return requirement < 0 ||
           ((const bool *)om_keys_get(&problem->terms.geography->sites,
                                      problem->nodes.at[node_class].site))[requirement];
}

/* With counts of 0 if the class is not there. */
static inline om_resident om_problem_resident(const om_problem *problem, int node_class,
                                              int task_class)
{
    const om_node_class *node = &problem->nodes.at[node_class];
    for (int r = node->first_resident; r < node->first_resident + node->resident_count; r++)
        if (problem->residents.at[r].id == task_class)
            return problem->residents.at[r];
    return (om_resident){.id = task_class};
}

static inline bool om_problem_counts_watts(const om_problem *problem)
{
    return problem->terms.goal == OM_GOAL_RATIO || isfinite(problem->terms.power_cap);
}

static inline const om_machine *om_problem_machine(const om_problem *problem, int node_class)
{
    return &problem->terms.rates->input->cluster.machines.at[problem->nodes.at[node_class].machine];
}

/* The settings of a node class, from its top clock down; none if it can run nothing now. */
typedef struct {
    int top, end;
} om_clocks;

static inline om_clocks om_problem_clocks(const om_problem *problem, int node_class)
{
    const int *first = problem->terms.rates->input->profile.first_setting;
    const om_node_class *node = &problem->nodes.at[node_class];
    bool is_usable = node->state == OM_UP || node->resident_count > 0;
    return (om_clocks){first[node->machine], first[node->machine + is_usable]};
}

#endif
