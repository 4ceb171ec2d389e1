/* The online placer: follows a cluster through its callers' reports, and places tasks one decision
 * at a time from the last solve's prices. It does no I/O and has no clock or thread of its own.
 *
 * Texts and arrays that it hands out last until the next call. */
#ifndef OM_PLACE_ONLINE_PLACER_H
#define OM_PLACE_ONLINE_PLACER_H

#include <oppmap/plan.h>

#include "place/online/quotes.h"

typedef struct om_placer om_placer;

typedef struct {
    /* Of these it uses the objective, the power cap, power_down and max_slowdown.
     * measured_only is for whoever builds its models. */
    om_plan_settings goal;
    double lease_seconds;   /* for which a task that was handed out counts without being reported */
    double silence_seconds; /* after which a node is taken to be down */
    double delay_seconds;   /* for which a job may wait for a better node */
    double starve_seconds;  /* after which a job goes ahead of higher priorities */
} om_placer_settings;

om_placer_settings om_placer_default_settings(void);
bool om_placer_check_settings(const om_placer_settings *settings, om_error *error);

/* Holds the model. */
om_placer *om_placer_new(const om_placer_settings *settings, om_model *model);

/* Takes NULL. */
void om_placer_free(om_placer *placer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_placer, om_placer_free)

/* Holds a model that has every machine type of the last. */
void om_placer_set_model(om_placer *placer, om_model *model);
om_model *om_placer_model(const om_placer *placer);

/* Sets the time, which never goes back, and ends the leases and nodes that are past theirs. */
void om_placer_advance(om_placer *placer, double now_seconds);

/* The cluster and its work as they stand, to be solved on any thread and handed back. NULL if they
 * are as they were last time. */
om_quotes *om_placer_request_quotes(om_placer *placer);
bool om_placer_wants_quotes(const om_placer *placer);
void om_placer_take_quotes(om_placer *placer, om_quotes *quotes);

/* Reports. One that fails changes nothing. */

/* Nodes that are not `heard` from are only listed: they never fall silent, and no job waits for
 * them.
 */
bool om_placer_report_nodes(om_placer *placer, om_source nodes, bool are_heard, om_error *error);
void om_placer_remove_node(om_placer *placer, const char *name);

bool om_placer_report_jobs(om_placer *placer, om_source jobs, om_error *error);
void om_placer_remove_job(om_placer *placer, const char *name);

/* Forgets the report of a job, but not the tasks of it that nodes have shown. */
void om_placer_disown_job(om_placer *placer, const char *name);

/* Says how many tasks of a job run, on nodes that may not have reported them yet. */
void om_placer_expect_running(om_placer *placer, const char *name, int tasks);

/* Fails if it follows too many jobs to take this many more names. */
bool om_placer_has_room_for_jobs(const om_placer *placer, int count, om_error *error);

bool om_placer_knows_node(const om_placer *placer, const char *name);
bool om_placer_knows_job(const om_placer *placer, const char *name);

typedef struct {
    const char *job;
    const char *node; /* if it is NULL or unknown, only finished tasks count */
    int tasks;
} om_tasks;

typedef enum {
    OM_TASKS_STARTED,
    OM_TASKS_FINISHED,
    OM_TASKS_STOPPED,  /* they ran, and wait again */
    OM_TASKS_DECLINED, /* they were handed out, and wait again */
} om_task_event;

void om_placer_report_tasks(om_placer *placer, om_task_event event, om_tasks tasks);

/* Decisions. */

typedef struct {
    const char *node; /* one that is known */
    const om_tasks *running;
    int running_count;
    int free_slots; /* -1 for all that are left */
} om_heartbeat;

typedef struct {
    const char *job;
    int tasks;
    double speed;
    bool is_predicted;
} om_start;

typedef struct {
    const om_start *starts;
    int start_count;
    int mhz;
    const char *reason; /* why a free slot stays free though tasks wait; or NULL */
} om_assignment;

om_assignment om_placer_assign(om_placer *placer, const om_heartbeat *heartbeat);

typedef struct {
    const char *job; /* one that is known */
    int limit;
    const char *const *candidates; /* any node, if there are none */
    int candidate_count;
    bool is_dry_run;
} om_seat_request;

typedef struct {
    const char *node;
    int mhz;
    double speed;
    bool is_predicted;
    double score;
} om_seat;

typedef struct {
    const om_seat *seats; /* the best first */
    int seat_count;
    const char *reason; /* NULL unless there are none */
} om_seats;

om_seats om_placer_place(om_placer *placer, const om_seat_request *request);

/* Looking in. */

typedef struct {
    int nodes, nodes_up, nodes_silent;
    int jobs;
    double slots, free_slots; /* of the nodes that are up */
    double placed_tasks, waiting_tasks;
    double handed_out, lapsed; /* tasks, since the start */
    double watts;              /* NaN unless there is a power cap, and all are known */
} om_placer_totals;

om_placer_totals om_placer_get_totals(const om_placer *placer);

typedef struct {
    const char *job, *app; /* the app is NULL if only its tasks have been reported */
    int placed, waiting;
    double priority;
    double waited_seconds; /* since it last got a task; NaN if none waits */
} om_job_standing;

/* Fills in the first `most` jobs, in the order in which they came. Returns how many there were. */
int om_placer_get_jobs(const om_placer *placer, om_job_standing *jobs, int most);

/* Each fills a zeroed grid with a table that the offline planner reads. */
void om_placer_list_nodes(const om_placer *placer, om_grid *grid);
void om_placer_list_jobs(const om_placer *placer, om_grid *grid);
void om_placer_list_tasks(const om_placer *placer, om_grid *grid);

#endif
