/* The processors' energy, from the kernel's RAPL counters. */
#ifndef OM_HOST_RAPL_H
#define OM_HOST_RAPL_H

#include <stdbool.h>

#include "base/vector.h"

typedef struct {
    char *folder;
    double range_microjoules, last_microjoules;
} om_rapl_zone;

/* Starts zeroed. */
typedef struct {
    OM_VECTOR(om_rapl_zone) packages;
    bool is_forbidden; /* there are counters, but this user cannot read them all */
} om_rapl;

/* Finds the packages' zones. Their own parts and the platform's zone would count twice. */
void om_rapl_open(om_rapl *rapl, const char *sysfs);
void om_rapl_clear(om_rapl *rapl);

/* Joules since the last call; NaN if there are no counters or one cannot be read. They wrap within
 * minutes, and more than one wrap between calls goes unseen. */
double om_rapl_take_joules(om_rapl *rapl);

#endif
