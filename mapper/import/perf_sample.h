/* What perf counted over one stretch of time: a whole run, or one interval of it. */
#ifndef OM_IMPORT_PERF_SAMPLE_H
#define OM_IMPORT_PERF_SAMPLE_H

#include "base/keys.h"
#include "import/perf_line.h"

/* The instructions of one place and level, over the core types of a hybrid CPU. */
typedef struct {
    om_perf_level level;
    double scaled, counted; /* as perf printed them, and without its scaling */
    double share;
    double least_enabled_ns, most_enabled_ns;
    bool was_crowded_out; /* it wanted to count, and got no time */
} om_perf_tally;

/* Start it with om_perf_sample_reset on a zeroed one. Numbers that are not known are NaN. */
typedef struct {
    int line; /* of its first counter; 0 while it is empty */
    double stamp;
    double duration_seconds, clock_seconds;
    double joules;
    bool is_system_wide, is_unsupported;
    om_keys seen, places;
    OM_VECTOR(om_perf_tally) tallies; /* by place */
} om_perf_sample;

void om_perf_sample_reset(om_perf_sample *sample);
void om_perf_sample_clear(om_perf_sample *sample);

/* Whether it has this counter already. */
bool om_perf_sample_has(const om_perf_sample *sample, const om_perf_line *line);

void om_perf_sample_add(om_perf_sample *sample, const om_perf_line *line, int line_number);

/* NaN if they were not counted. `share` gets the least part of the time that any count rests on. */
double om_perf_sample_instructions(const om_perf_sample *sample, double *share);

#endif
