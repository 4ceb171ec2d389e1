/* Sets of CPUs, and which ones suit a measurement. */
#ifndef OM_HOST_CPUS_H
#define OM_HOST_CPUS_H

#include "base/error.h"

enum {
    OM_MAX_CPUS = 4096
};

/* Starts zeroed. It has the layout of the kernel's masks. */
typedef struct {
    unsigned long words[OM_MAX_CPUS / (8 * sizeof(unsigned long))];
} om_cpus;

/* Those that this process may run on. */
om_cpus om_cpus_allowed(void);

/* The first from `cpu` on; -1 if there is none. */
int om_cpus_next(const om_cpus *cpus, int cpu);
void om_cpus_add(om_cpus *cpus, int cpu);

/* From a list such as 0,2-3, all of which this process may use. `option` is for messages. */
bool om_cpus_parse(om_cpus *cpus, const char *option, const char *list, om_error *error);

/* An allowed CPU outside `taken`: by preference on another core of the same package, where a task
 * shares the caches and memory but not the core. -1 if there is none. */
int om_cpus_find_neighbour(const om_cpus *taken, const char *sysfs);

/* Keeps this process and its future children to them. Sets errno on failure. */
bool om_cpus_pin(const om_cpus *cpus);

#endif
