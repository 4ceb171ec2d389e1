#include "place/online/gang.h"

enum {
    GROUPS_FOR_A_GANG = 8192, /* to look at, over all its tasks */
    LEAST_WINDOW = 8
};

/* Failed tries then take about a hundredth of the time. */
static const double RETRY_SECONDS_PER_TASK = 1e-4;
static const double RETRY_SECONDS_PER_NODE = 5e-6;

bool om_gang_may_fit(const om_placer *placer, const om_live_job *job)
{
    return placer->now >= job->gang_retry_at &&
           placer->totals.free_slots >= (double)job->waiting * job->kind->rules.slots;
}

typedef struct {
    om_live_node *node;
    int mhz; /* before */
} booking;

bool om_gang_book(om_placer *placer, om_live_job *job, om_live_node *first, om_seat_search search,
                  bool is_trial)
{
    int tasks = job->waiting;
    gint64 nodes_tried = placer->nodes_tried;
    search.limit = 1;
    search.window = MAX(GROUPS_FOR_A_GANG / MAX(tasks, 1), LEAST_WINDOW);
    OM_VECTOR(booking) made = {0};
    job->keeps_its_turn = true;
    for (om_live_node *node = first; made.count < tasks; node = NULL) {
        if (!node) {
            om_seats_find(placer, job, search);
            if (placer->finds.count == 0)
                break;
            node = placer->finds.at[0].node;
        }
        om_vector_push(made, (booking){node, node->mhz});
        om_node_seat(placer, node, job, (om_stay){.booked = 1});
    }

    bool fits = made.count == tasks;
    while ((!fits || is_trial) && made.count > 0) {
        booking undone = made.at[--made.count];
        undone.node->mhz = undone.mhz;
        om_stay_add(placer, undone.node, job, (om_stay){.booked = -1});
        om_node_refresh(placer, undone.node);
    }
    job->keeps_its_turn = false;
    g_free(made.at);
    if (!fits && !is_trial)
        job->gang_retry_at = placer->now + RETRY_SECONDS_PER_TASK * tasks +
                             RETRY_SECONDS_PER_NODE * (double)(placer->nodes_tried - nodes_tried);
    if (fits && !is_trial)
        om_job_take_turn(placer, job, tasks);
    return fits;
}

void om_gang_cancel(om_placer *placer, om_live_job *job)
{
    for (om_tenant *tenant;
         (tenant = g_queue_peek_head(&job->tenants)) && tenant->stay.booked > 0;) {
        om_live_node *node = tenant->node;
        om_stay_add(placer, node, job, (om_stay){.booked = -tenant->stay.booked});
        om_node_refresh(placer, node);
    }
}

void om_gang_mend(om_placer *placer, om_live_job *job, om_seat_search search)
{
    const om_tenant *first = g_queue_peek_head(&job->tenants);
    if (first && first->stay.booked > 0 && job->waiting > 0 &&
        !om_gang_book(placer, job, NULL, search, false))
        om_gang_cancel(placer, job);
}
