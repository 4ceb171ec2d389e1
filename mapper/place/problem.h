/* One question for the optimizer, over classes of interchangeable tasks and nodes. */
#ifndef OM_PLACE_PROBLEM_H
#define OM_PLACE_PROBLEM_H

#include "place/layout.h"
#include "place/rule.h"

/* All that decides where a task fits. It has no padding, so that its bytes can be a key. */
typedef struct {
    double min_speed;
    int app;
    int unused;
} om_shape;

typedef struct {
    om_shape shape;
    int tasks;
    int level;
    double worth; /* the value of one task at speed 1 */
    double floor; /* under the sum of its tasks' speeds */
} om_task_class;

/* The mean speed that its tasks must have. */
static inline double om_task_class_demand(const om_task_class *task)
{
    return MAX(task->shape.min_speed, task->floor / task->tasks);
}

typedef struct {
    int machine;
    int nodes;
} om_node_class;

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
    om_goal goal;
    double power_cap; /* INFINITY for none */
    bool power_down;
    double max_clock_loss; /* 1 for no limit */
    double least_speed;    /* for every task, as believed */
} om_terms;

typedef struct {
    om_terms terms;
    OM_VECTOR(om_task_class) tasks;
    OM_VECTOR(om_node_class) nodes;
    OM_VECTOR(om_level) levels;
} om_problem;

void om_problem_clear(om_problem *problem);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_problem, om_problem_clear)

/* `copy` must be zeroed. */
void om_problem_copy(om_problem *copy, const om_problem *source);

/* Divides every worth by the largest, and returns that. */
double om_problem_scale_worths(om_problem *problem);

/* Sums each level's tasks, and asks for all of them. */
void om_problem_count_levels(om_problem *problem, int level_count);

typedef struct {
    double value;
    double watts; /* above the empty node's; 0 where watts do not count */
} om_score;

/* Scores one node and sets each share's true speed, or returns the rule that the mix breaks. */
om_rule om_problem_score(const om_problem *problem, om_mix mix, om_score *score, double *speeds);

/* How many tasks of each class a layout places. The caller frees it. */
int *om_problem_placed(const om_problem *problem, const om_layout *layout);

/* The believed speed of the slowest task in a layout; INFINITY if there is none. */
double om_problem_slowest(const om_problem *problem, const om_layout *layout);

/* The highest believed speed that any node could give a task; 0 if it could not meet the rules. */
double om_problem_peak_speed(const om_problem *problem, const om_task_class *task);

/* What the cluster draws with nothing on it; unknown draws count as 0. */
double om_problem_empty_watts(const om_problem *problem);
double om_problem_node_empty_watts(const om_problem *problem, int node_class);

int om_problem_node_count(const om_problem *problem);

/* The sum of every level's quota that is open. */
int om_problem_open_quota(const om_problem *problem);

static inline const om_level *om_problem_level(const om_problem *problem, int task_class)
{
    return &problem->levels.at[problem->tasks.at[task_class].level];
}

static inline bool om_problem_counts_watts(const om_problem *problem)
{
    return problem->terms.goal == OM_GOAL_RATIO || isfinite(problem->terms.power_cap);
}

static inline const om_machine *om_problem_machine(const om_problem *problem, int node_class)
{
    return &problem->terms.rates->input->cluster.machines.at[problem->nodes.at[node_class].machine];
}

/* The settings of a node class, from its top clock down. */
typedef struct {
    int top, end;
} om_clocks;

static inline om_clocks om_problem_clocks(const om_problem *problem, int node_class)
{
    const int *first = problem->terms.rates->input->profile.first_setting;
    int machine = problem->nodes.at[node_class].machine;
    return (om_clocks){first[machine], first[machine + 1]};
}

#endif
