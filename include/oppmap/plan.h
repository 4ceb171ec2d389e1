/* Deciding where each task runs and at what clock, with proof of how near the optimum that is. */
#ifndef OPPMAP_PLAN_H
#define OPPMAP_PLAN_H

#include <oppmap/input.h>
#include <stdbool.h>
#include <stdint.h>

/* Every objective first places as many tasks as the rules allow, higher priority first. */
typedef enum {
    OM_OBJECTIVE_SPEED,  /* the largest sum of weight x speed */
    OM_OBJECTIVE_IPS,    /* the largest sum of weight x rate */
    OM_OBJECTIVE_ENERGY, /* the least watts per unit of total speed, within max_slowdown */
    OM_OBJECTIVE_FAIR,   /* the highest speed for the slowest task, then the largest total */
} om_objective;

/* What the solver may know. Rules and scores always use everything. */
typedef enum {
    OM_POLICY_MCS,    /* everything */
    OM_POLICY_M,      /* solo rates on each machine type */
    OM_POLICY_CS,     /* each machine type's own slowdowns */
    OM_POLICY_C,      /* one machine type's slowdowns */
    OM_POLICY_RANDOM, /* nothing */
} om_policy;

typedef enum {
    OM_SOLVER_AUTO,   /* column generation, then search and branching as needed */
    OM_SOLVER_SEARCH, /* iterative search alone, from a random placement; its bound is weak */
} om_solver_kind;

typedef struct {
    om_objective objective;
    om_policy policy;
    om_solver_kind solver;
    double power_cap_watts; /* INFINITY for none */
    bool power_down;        /* empty nodes draw sleep_watts */
    double max_slowdown;    /* for the energy objective: 0 or more, and below 1 */
    double time_limit_seconds;
    double gap; /* stop once the plan is proven to be within this share of the optimum */
    uint64_t seed;
    /* For re-planning from the input's current placement. */
    int max_moves; /* the most running tasks to move or stop, unless the rules force more; -1 for
                      any */
    double
        min_gain; /* what each must earn, as a share of one average task's part in the objective */

    /* Otherwise unknown cells are predicted. Floors then hold at the low end of a rate's interval,
     * and under a power cap all watts are the high ends. The time limit starts after the fit. */
    bool measured_only;
    bool compare_with_random; /* fill in gain_over_random, which takes a little longer */

    /* Polled on the calling thread; true ends the search with the best plan so far. May be NULL. */
    bool (*cancelled)(void *context);
    void *context;
} om_plan_settings;

typedef enum {
    OM_STATUS_OPTIMAL,     /* proven within the gap, and proven to place all that can be placed */
    OM_STATUS_FEASIBLE,    /* valid; the search stopped improving before that was proven */
    OM_STATUS_TIME_LIMIT,  /* valid; the time limit ended the search */
    OM_STATUS_INTERRUPTED, /* valid; the caller ended the search */
    OM_STATUS_VALID,       /* from om_plan_check */
    OM_STATUS_INVALID,
} om_plan_status;

/* Speed is a task's rate as a share of its app's best solo rate. What is not known is NaN. */
typedef struct {
    om_plan_status status;
    om_objective objective;
    om_policy policy;
    double speed;   /* the sum of weight x speed */
    double ips;     /* the sum of weight x rate */
    double watts;   /* of the whole cluster */
    double slowest; /* the speed of the slowest placed task */
    double value;   /* whichever of these the objective judges; for energy, watts / speed */
    double bound;   /* no valid plan that places as many tasks of each priority beats this value */
    double gap;     /* the distance from value to bound, as a share of the larger */
    double gain_over_random; /* how much better `value` is than that of random placements */
    int tasks, unplaced;
    int nodes, nodes_used;
    int assumed_tasks;   /* those whose speed rests on a pair that is neither measured nor predicted
                          */
    int predicted_tasks; /* those whose speed rests on a prediction */
    int predicted_watts_nodes; /* those whose watts do */
    double solve_seconds;      /* from tables in memory to the checked plan */
} om_plan_summary;

typedef struct {
    const char *job, *app;
    int tasks, unplaced;
    double mean_speed; /* over all its tasks, counting the unplaced as 0 */
    double slowest;    /* over its placed tasks */
    const char
        *reason;      /* why tasks are unplaced, starting "never" or "not now"; NULL if none are */
    const char *rule; /* the column or setting that blocks them, such as "memory_gb" */
} om_plan_job;

typedef struct {
    const char *app;
    int tasks;
    double mean_speed;   /* counting the unplaced as 0 */
    double random_speed; /* the same when placed at random; NaN unless that was asked for */
    double gain;
} om_plan_app;

typedef struct {
    const char *job;
    int task;           /* from 0 within its job, or as the current placement numbers it */
    const char *node;   /* NULL if unplaced */
    int mhz;            /* 0 if unplaced, or if the machine type's clock has no name */
    double speed;       /* NaN if unplaced */
    const char *reason; /* why it is unplaced; NULL if it is not */
    bool pinned;
} om_plan_task;

typedef struct {
    const char *job;
    int tasks; /* on each node */
    double speed;
} om_plan_member;

/* Nodes of one type that run the same mix at the same clock. Empty nodes form groups too. */
typedef struct {
    const char *nodes; /* a Slurm host list */
    int node_count;
    const char *machine;
    int mhz;
    double watts; /* of each node */
    bool is_down;
    const om_plan_member *members;
    int member_count;
} om_plan_group;

/* Owns every text and array that it hands out. Use it from one thread at a time. */
typedef struct om_plan om_plan;

om_plan_settings om_plan_default_settings(void);

/* om_plan_solve checks the settings too; this lets a caller do so before reading large tables. */
bool om_plan_check_settings(const om_plan_settings *settings, om_error *error);

/* Unplaced tasks and running out of time are results; NULL means that `error` says why there is no
 * plan. GLPK runs on the calling thread, and a failure inside it frees that thread's GLPK state. */
om_plan *om_plan_solve(const om_input *input, const om_plan_settings *settings, om_error *error);

/* Takes NULL. */
void om_plan_free(om_plan *plan);

const om_plan_summary *om_plan_get_summary(const om_plan *plan);

/* What the plan had to assume or do without, as a list that ends with NULL. */
const char *const *om_plan_notes(const om_plan *plan);

/* In the order of the jobs table. */
int om_plan_job_count(const om_plan *plan);
om_plan_job om_plan_get_job(const om_plan *plan, int index);

/* In the order in which jobs first name them. */
int om_plan_app_count(const om_plan *plan);
om_plan_app om_plan_get_app(const om_plan *plan, int index);

/* Whether any task is pinned. */
bool om_plan_has_pins(const om_plan *plan);

/* By job, then task; `index` is below summary.tasks. Fastest when read in order. */
om_plan_task om_plan_get_task(om_plan *plan, int index);

/* The largest groups come first. */
int om_plan_group_count(om_plan *plan);
om_plan_group om_plan_get_group(om_plan *plan, int index);

/* The names that the command line and reports use, in the order of the enums, then NULL. */
extern const char *const om_objective_names[];
extern const char *const om_policy_names[];
extern const char *const om_solver_names[];
extern const char *const om_status_names[];

#endif
