/* The placer's picture of the cluster.
 *
 * Totals, queues and groups are derived. After changing a node or a job, refresh it: that replaces
 * what it had put into them. */
#ifndef OM_PLACE_ONLINE_LIVE_H
#define OM_PLACE_ONLINE_LIVE_H

#include "place/online/clocking.h"
#include "place/online/placer.h"

typedef struct om_live_node om_live_node;
typedef struct om_live_job om_live_job;

/* A machine type with some labels. */
typedef struct {
    char *key;
    char *machine_name;
    om_keys labels;
    int machine; /* in the model, and the node class in om_placer.problem */
    int market;
    int nodes, nodes_up;
} om_site;

/* Jobs whose tasks no rule about one node's mix tells apart. Its task class is 2 x id on the nodes
 * that it prefers, and the next elsewhere. */
typedef struct {
    int id;
    GBytes *key;
    char *app;
    double weight, min_speed, priority;
    om_rules rules;
    GPtrArray *requires; /* labels, with a '!' before those that must be absent */
    int holders;

    bool is_profiled;
    bool is_measured;   /* on a type that has nodes; none is placed on predictions alone */
    double speed_scale; /* from the model's speeds to shares of the best on the types with nodes */
    int quote;

    int active_jobs; /* those with tasks */
    double tasks, waiting;
    GSequence *queue;     /* its waiting jobs, the strongest claim first */
    om_live_job *first;   /* of those; NULL if none waits */
    GSequenceIter *place; /* in om_placer.queue */

    double bar; /* the score that all its waiting tasks could get, when it was last looked for */
    double bar_at_seconds;
    gint64 bar_at_change, bar_at_beat;

    int reservations; /* nodes that are kept free for its jobs */
} om_kind;

typedef struct {
    int tasks;
    double watts; /* the least that they add; 0 unless there is a power cap */
} om_room;

struct om_live_job {
    char *name;
    om_kind *kind; /* NULL while only its tasks have been reported */
    om_keys prefers, avoids;
    GList listed; /* in om_placer.job_list */

    int tasks;
    int placed;   /* the sum over its tenants */
    int promised; /* of those */
    int gained;   /* of the promised, those that Place added to `tasks` */
    int unseen;   /* said to run, on nodes that have not said so */
    double unseen_until;
    GList in_expecting;
    GQueue tenants;      /* those with booked tasks first */
    GHashTable *in_rack; /* tasks by rack; NULL unless it has a limit */
    int reported;        /* scratch for a heartbeat */

    int counted_tasks, waiting;
    double claim, turn;   /* see queue.c */
    gint64 ticket;        /* settles ties */
    GSequenceIter *place; /* in its kind's queue */
    GQueue *line;         /* om_placer.waiters or .idle_jobs, or NULL */
    GList in_line;
    bool keeps_its_turn;  /* while its tasks are booked on trial */
    double since;         /* it last got a task, or began to wait */
    double patient_until; /* it may be held back for a better node until then */
    double gang_retry_at;

    GQueue reserved; /* nodes */
    om_room reserved_room;
    GList in_reserving;
    double reserved_until, may_reserve_at;
    int lapsed_reservations;
};

/* The tasks of one job on one node. */
typedef struct {
    int running;
    int promised; /* handed out, and not reported yet */
    int booked;   /* for an all-or-none job, and not handed out yet */
} om_stay;

typedef struct {
    om_live_job *job;
    om_live_node *node;
    om_stay stay;
    int lapsing; /* of the promised and booked, at that time; later ones then get a lease */
    double lease_until;
    GList in_job, in_leases;
} om_tenant;

/* Nodes that can take a task, and that look alike to every kind. */
typedef struct {
    GQueue nodes;
    int index; /* in om_placer.empty_groups or .busy_groups */
    double potential;
    gint64 potential_of_pricing;

    /* From here on it is its own key. */
    om_site *site;
    int free_slots;
    int mhz; /* 0 unless there is a power cap */
    bool is_heard, has_listed, padding[2];
    int size;
    om_share shares[];
} om_open_group;

typedef OM_VECTOR(om_open_group *) om_open_groups;

struct om_live_node {
    char *name;
    om_site *site;
    char *rack; /* interned; NULL if it is a rack of its own */
    om_node_state state;
    GList listed; /* in om_placer.node_list */

    bool is_heard, is_silent;
    bool has_listed; /* its tasks in a heartbeat, or was given one while none was unseen */
    double heard_at;
    GList in_line; /* in om_placer.heard or .silent */

    OM_VECTOR(om_tenant *) tenants;
    int tasks;
    int offered_slots; /* used or free, by its last heartbeat */
    int mhz;           /* that it was last told; 0 for the top */
    guint looks;       /* at the far end of a long queue */
    om_live_job *reserved_for;
    int reserved_tasks;
    GList in_reserved;

    bool is_up;
    int slots, free_slots;     /* 0 unless it is up */
    double watts, empty_watts; /* 0 unless there is a power cap */
    om_open_group *group;
    GList in_group;
};

/* What one more task of a job would get in a group. */
typedef struct {
    om_live_job *job;
    om_live_node *node; /* the first of the group that would take it */
    bool is_alone;      /* whether the offer holds for just that node */
    double score;
    double claim;  /* of the job, where that counts */
    bool is_guess; /* the score is only a ceiling, and the task may not fit */
} om_offer;

typedef OM_VECTOR(om_offer) om_offers;

struct om_placer {
    om_placer_settings settings;
    double now;
    om_model *model;
    om_quotes *quotes;
    gint64 pricing; /* counts the changes of either */
    bool wants_quotes;
    gint64 changes; /* of open nodes, and of how many tasks wait */
    gint64 beats;
    gint64 nodes_tried;

    om_problem problem; /* for scoring mixes */
    om_geography geography;
    OM_VECTOR(om_rules) rules;
    int *nodes_of_machine;

    GHashTable *sites, *nodes;
    GQueue node_list;
    GQueue heard, silent; /* the longest unheard first */
    GHashTable *groups;
    om_open_groups empty_groups, busy_groups;
    om_open_group *probe; /* with room for any mix */
    guint next_group;     /* where a search that cannot look at all of them starts */

    GHashTable *kinds_by_key, *jobs;
    OM_VECTOR(om_kind *) kinds; /* NULL where an id is free */
    om_ints free_kind_ids;
    GQueue job_list;
    GSequence *queue;       /* the kinds that wait: by priority, then by their first job's claim */
    GQueue waiters;         /* jobs, those that have waited longest first */
    GQueue idle_jobs;       /* with no tasks; the first to be forgotten first */
    GQueue leases;          /* tenants, the first to lapse first */
    GQueue expecting;       /* jobs with unseen tasks, in the same order */
    GQueue reserving;       /* jobs that hold nodes */
    om_live_job *gathering; /* the one all-or-none job that may hold reservations */

    om_placer_totals totals; /* its watts are the sum of those that are known */
    int unknown_watts;       /* nodes */
    double empty_watts, draining_watts, reserved_watts;
    int waiting_kinds;
    double waiting_slots, active_weight;
    double turn, next_rescue, next_lapse;
    gint64 tickets;

    om_offers offers, finds;
    OM_VECTOR(om_start) starts;
    OM_VECTOR(om_seat) seats;
    GString *reason;
};

static const char OM_UNKNOWN_WATTS[] = "not now: the power cap needs watts that are unknown";

static inline int om_stay_tasks(om_stay stay)
{
    return stay.running + stay.promised + stay.booked;
}

static inline om_stay om_stay_negated(om_stay stay)
{
    return (om_stay){-stay.running, -stay.promised, -stay.booked};
}

static inline om_node_state om_node_state_now(const om_live_node *node)
{
    return node->is_silent ? OM_DOWN : node->state;
}

/* For shares. A job that counts for nothing in the objective still gets one in the end. */
static inline double om_kind_weight(const om_kind *kind)
{
    return MAX(kind->weight, 1e-6);
}

static inline int om_job_tasks_in_rack(const om_live_job *job, const char *rack)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(job->in_rack, rack));
}

/* Tasks that nobody has seen yet could be in any rack. */
static inline int om_job_room_in_rack(const om_live_job *job, const om_live_node *node)
{
    return job->in_rack && node->rack
               ? job->kind->rules.max_per_rack - om_job_tasks_in_rack(job, node->rack) - job->unseen
               : G_MAXINT;
}

static inline bool om_placer_has_cap(const om_placer *placer)
{
    return isfinite(placer->settings.goal.power_cap_watts);
}

static inline bool om_placer_knows_watts(const om_placer *placer)
{
    return placer->unknown_watts == 0 && placer->expecting.length == 0;
}

static inline bool om_job_is_gang(const om_live_job *job)
{
    return job->kind->rules.all_or_none;
}

static inline int om_job_tasks_at_once(const om_live_job *job)
{
    return om_job_is_gang(job) ? job->waiting : 1;
}

/* On a node that it does not prefer. */
static inline int om_job_usual_class(const om_live_job *job)
{
    return 2 * job->kind->id + (job->kind->rules.prefers >= 0);
}

static inline int om_job_class(const om_live_job *job, const om_live_node *node)
{
    int usual = om_job_usual_class(job);
    return usual - (usual % 2 && om_names_find(&job->prefers, node->name) >= 0);
}

/* kinds.c */

/* That of a job in a partial cluster, held for the caller. */
om_kind *om_kind_hold(om_placer *placer, const om_cluster *reported, int job);
void om_kind_release(om_placer *placer, om_kind *kind);
om_task_terms om_kind_terms(const om_placer *placer, const om_kind *kind);
bool om_kind_suits(const om_kind *kind, const om_site *site);

/* After the model, or the set of machine types with nodes, has changed. Returns whether any app has
 * gained or lost its profile. */
bool om_kinds_repose(om_placer *placer);
void om_kinds_requote(om_placer *placer);

/* jobs.c */

/* Makes one with no kind if there is none. */
om_live_job *om_job_get(om_placer *placer, const char *name);
void om_job_forget(om_placer *placer, om_live_job *job);

/* Refreshes the job too. */
void om_job_set_unseen(om_placer *placer, om_live_job *job, int unseen);

/* queue.c */

void om_job_refresh(om_placer *placer, om_live_job *job);

/* Takes it out of its kind and the totals, until it is refreshed. It keeps its turn. */
void om_job_withdraw(om_placer *placer, om_live_job *job);

double om_job_claim(const om_placer *placer, const om_live_job *job);

/* Sends a job that has been handed tasks to the back. */
void om_job_take_turn(om_placer *placer, om_live_job *job, int tasks);

/* Lets the next job that has waited long be looked at first. */
void om_job_pass_over(om_placer *placer, om_live_job *job);

/* nodes.c */

void om_site_repose(const om_placer *placer, om_site *site);
void om_node_hear(om_placer *placer, om_live_node *node);
void om_node_silence(om_placer *placer, om_live_node *node);
void om_node_forget(om_placer *placer, om_live_node *node);

/* groups.c */

GHashTable *om_groups_new(void);
void om_node_refresh(om_placer *placer, om_live_node *node);

/* What it runs, in `shares`. Its size is -1 if any of that is unknown or has no profile. */
om_mix om_node_mix(const om_live_node *node, om_share *shares);

int om_node_used_slots(const om_live_node *node, bool only_running);

/* tenants.c */

/* NULL if the job has no tasks there. */
om_tenant *om_tenant_find(const om_live_node *node, const om_live_job *job);

/* Adds to each count, and refreshes the job but not the node. Counts stop at 0, and at a node's
 * limit.
 */
void om_stay_add(om_placer *placer, om_live_node *node, om_live_job *job, om_stay added);

/* Takes tasks out of every tenant of a node: all of them, or the booked alone. */
void om_node_evict(om_placer *placer, om_live_node *node, bool only_booked);

/* Around a change of the node's rack or of the job's limit: -1 before it, and 1 after. */
void om_tenant_count_in_rack(const om_tenant *tenant, int sign);

/* Ends the lease that is due. It refreshes the node too. */
void om_tenant_lapse(om_placer *placer, om_tenant *tenant);

void om_node_take_heartbeat(om_placer *placer, om_live_node *node, const om_heartbeat *heartbeat);

/* offer.c */

/* The rules that the nodes of a group need not share. */
om_rule om_node_bars(const om_live_node *node, const om_live_job *job);

/* Scores one more task of a class in a group, or returns the rule that forbids it. */
om_rule om_group_offer(om_placer *placer, om_open_group *group, int task_class, double *score);

/* What that score is not expected to pass. It costs far less, and spares most offers. */
double om_group_ceiling(om_placer *placer, om_open_group *group, const om_kind *kind);

/* Its group's offer, unless the node bars the job. */
om_rule om_node_offer(om_placer *placer, om_live_node *node, om_live_job *job, om_offer *offer);

/* For up to `most` tasks of a job if the node were empty, as far as the rules for one node say. */
om_room om_node_room(const om_placer *placer, const om_live_node *node, const om_live_job *job,
                     int most);

/* Whether all that is on a node keeps those rules. */
bool om_node_is_sound(const om_placer *placer, const om_live_node *node);

/* The clock for what a node runs, with one more task of `added` unless that is NULL. */
int om_node_best_mhz(const om_placer *placer, const om_live_node *node, const om_live_job *added);

/* What a job's task gets at that clock, on the same terms. It has no score. */
om_seat om_node_describe(const om_placer *placer, const om_live_node *node, const om_live_job *job,
                         int mhz, bool is_added);

/* Puts one task on a node that would take it, and sets the node's clock. */
void om_node_seat(om_placer *placer, om_live_node *node, om_live_job *job, om_stay task);

/* seats.c */

typedef struct {
    int limit;  /* of the offers to keep */
    int window; /* of the groups that would take the task, how many to look at */
    bool only_heard;
    const char *const *candidates;
    int candidate_count;
} om_seat_search;

/* Leaves the best offers in placer->finds, best first. Returns the rule that came nearest to
 * allowing one. */
om_rule om_seats_find(om_placer *placer, om_live_job *job, om_seat_search search);

/* The next node after `node` for which an offer holds, or NULL. */
om_live_node *om_seats_next(om_placer *placer, const om_offer *offer, om_live_node *node);

/* gang.c */

/* Whether it is worth trying to book the job's waiting tasks now. */
bool om_gang_may_fit(const om_placer *placer, const om_live_job *job);

/* Books every waiting task or none, starting on `first`, which is NULL or has made an offer. A
 * trial only says whether it could. */
bool om_gang_book(om_placer *placer, om_live_job *job, om_live_node *first, om_seat_search search,
                  bool is_trial);

/* Lets its booked tasks wait again. */
void om_gang_cancel(om_placer *placer, om_live_job *job);

/* Before booked tasks are handed out: if some have lost their nodes, books those again or cancels.
 */
void om_gang_mend(om_placer *placer, om_live_job *job, om_seat_search search);

/* reserve.c */

/* Whether keeping this node free could help a job that does not fit it now. */
bool om_reserve_would_help(const om_placer *placer, const om_live_node *node,
                           const om_live_job *job);

/* False if the job would not fit even an empty cluster; it then does not ask again for a while. */
bool om_reserve_node(om_placer *placer, om_live_node *node, om_live_job *job);

void om_reserve_release(om_placer *placer, om_live_job *job);
void om_reserve_end_lapsed(om_placer *placer);

#endif
