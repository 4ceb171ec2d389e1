/* A plan as a stream of PlanResponse. */
#ifndef OM_SERVICE_PLAN_PAGES_H
#define OM_SERVICE_PLAN_PAGES_H

#include "service/page.h"

typedef struct {
    char *nodes;
    int node_count;
} om_host_part;

typedef struct {
    om_pager pager;
    const om_input *input;
    om_plan *plan;
    bool includes_tasks, has_begun;
    int group, part;               /* the next to send */
    OM_VECTOR(om_host_part) parts; /* of that group's host list, if it is too long for one */
} om_plan_pages;

/* `pages` must not move while it is in use. */
void om_plan_pages_init(om_plan_pages *pages, const om_input *input, om_plan *plan,
                        bool includes_tasks);

/* Takes one that is zeroed. */
void om_plan_pages_clear(om_plan_pages *pages);

/* True if more may follow. */
bool om_plan_pages_send(om_plan_pages *pages, om_errand *errand);

#endif
