/* Counting what the programs that this process starts do, with perf_event_open. */
#ifndef OM_HOST_COUNTER_H
#define OM_HOST_COUNTER_H

#include <stdint.h>

#include "host/cpus.h"

typedef enum {
    OM_COUNT_NOTHING,
    OM_COUNT_INSTRUCTIONS, /* outside the kernel, which is all that most users may count */
    OM_COUNT_PAGE_FAULTS,  /* which needs no hardware */
} om_counted;

/* As the kernel gives it. */
typedef struct {
    uint64_t count, enabled_ns, running_ns;
} om_counter_reading;

/* Whether each of these CPUs can count it. */
bool om_counter_works(om_counted event, const om_cpus *cpus);

/* A descriptor, or -1. It covers each later child from its exec on, and all its descendants. */
int om_counter_open(om_counted event);

/* Closes it. NaN if it never ran. */
double om_counter_finish(int counter);

/* Makes up for the time in which other counters had the hardware. */
double om_counter_scale(om_counter_reading reading);

#endif
