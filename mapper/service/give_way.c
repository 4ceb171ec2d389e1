#define _GNU_SOURCE // NOLINT: for Linux's scheduling calls

#include "service/give_way.h"

#include <sched.h>
#include <sys/resource.h>

enum {
    NICENESS = 10
};

void om_give_way(om_deference deference)
{
    /* As a batch thread, it does not take the core of the loop that has just woken it. */
    sched_setscheduler(0, deference == OM_ONLY_IF_IDLE ? SCHED_IDLE : SCHED_BATCH,
                       &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
}
