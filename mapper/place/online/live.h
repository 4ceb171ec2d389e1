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

#endif
