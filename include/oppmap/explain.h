/* Why a job runs where it does. */
#ifndef OPPMAP_EXPLAIN_H
#define OPPMAP_EXPLAIN_H

#include <oppmap/plan.h>
#include <oppmap/predict.h>

/* Like nodes on which the job runs. */
typedef struct {
    const char *nodes; /* a host list */
    int tasks;         /* on all of them */
    const char *machine;
    int mhz;
    const char *beside; /* the other tasks on each node; empty if there are none */
    double speed;
} om_explain_place;

/* The best single change that would put one task on another place of one machine type. Costs and
 * prices are in total speed, or in total rate under the ips objective. */
typedef struct {
    const char *machine;
    double solo_speed; /* at its best clock; 0 if it cannot run there */
    double slot_price; /* what the plan would gain from one more slot there; NaN if not known */
    const char *rule;  /* that forbids every such change; then the fields up to `why` are empty */
    const char *from, *to; /* nodes; `from` is NULL if the task is unplaced */
    const char *displaces; /* the job whose task it would trade places with, or NULL */
    double speed;          /* that the task would get */
    double own_gain;       /* to the objective, from this task */
    double cost;           /* to the objective in all, with watts and moves at their prices */
    const char *why;       /* in a sentence */
} om_explain_option;

/* A cell of the profiles behind the numbers. */
typedef struct {
    const char *machine;
    int mhz;
    const char *corunners; /* joined by '&'; empty if alone */
    double rate;           /* NaN if nothing can be said of it, and a slowdown was assumed */
    double low, high;      /* of a predicted rate; else NaN */
    om_origin source;
    int rows;         /* that were averaged */
    double spread;    /* their standard deviation over their mean */
    int line;         /* of the first of them in the profiles table */
    const char *role; /* what it is used for */
} om_explain_cell;

typedef struct {
    om_plan_job job;
    const om_explain_place *places; /* the most tasks first */
    int place_count;
    const om_explain_option *options; /* the cheapest first, which is the next best place */
    int option_count;
    const om_explain_cell *cells;
    int cell_count;
} om_explanation;

/* Plans as om_plan_solve does, and explains one job of that plan. Returns NULL and fills `error` on
 * failure. */
om_explanation *om_explain(const om_input *input, const om_plan_settings *settings, const char *job,
                           om_error *error);

/* Takes NULL. */
void om_explanation_free(om_explanation *explanation);

#endif
