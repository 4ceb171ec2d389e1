/* Elapsed time, and the two things that cut work short: a time limit and a caller's request. */
#ifndef OM_BASE_CLOCK_H
#define OM_BASE_CLOCK_H

#include <glib.h>
#include <stdbool.h>

static inline double om_clock_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

typedef struct {
    double at_seconds;
    bool (*cancelled)(void *context); /* may be NULL */
    void *context;
    bool timed_out, interrupted; /* whether any work was in fact cut short */
} om_deadline;

static inline bool om_deadline_passed(om_deadline *deadline)
{
    if (deadline->interrupted || (deadline->cancelled && deadline->cancelled(deadline->context)))
        return deadline->interrupted = true;
    if (om_clock_seconds() < deadline->at_seconds)
        return false;
    return deadline->timed_out = true;
}

/* Leaves a step only `share` of the remaining time. Returns the limit to put back after it. */
static inline double om_deadline_shorten(om_deadline *deadline, double share)
{
    double whole = deadline->at_seconds;
    double now = om_clock_seconds();
    deadline->at_seconds = MIN(whole, now + share * (whole - now));
    return whole;
}

#endif
