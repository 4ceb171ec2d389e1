/* One counter's line of `perf stat`, in text, -x or -j form. */
#ifndef OM_IMPORT_PERF_LINE_H
#define OM_IMPORT_PERF_LINE_H

#include <stdbool.h>

typedef enum {
    OM_PERF_OTHER,
    OM_PERF_INSTRUCTIONS,
    OM_PERF_PACKAGE_JOULES,
    OM_PERF_DURATION,
    OM_PERF_TASK_CLOCK,
    OM_PERF_CPU_CLOCK,
} om_perf_event;

/* The privilege levels that a counter covers. */
typedef enum {
    OM_PERF_EVERYWHERE,
    OM_PERF_USER,
    OM_PERF_KERNEL,
    OM_PERF_LEVEL_COUNT
} om_perf_level;

/* Numbers that the line lacks are NaN. */
typedef struct {
    om_perf_event event;
    om_perf_level level;
    char name[96];  /* in full, such as cpu_atom/instructions/u */
    char where[64]; /* the CPU, core, socket or thread; empty for all together */
    double stamp;   /* seconds at the end of its interval, with -I */
    double value;   /* as perf scaled it */
    bool is_unsupported;
    double running_ns;
    double share;         /* of the time for which it was counting; 1 if not given */
    double cpus_utilized; /* of a clock, but for text */
} om_perf_line;

typedef enum {
    OM_PERF_READ, /* which includes lines that are of no use: their event is OTHER */
    OM_PERF_GARBLED,
    OM_PERF_DECIMAL_COMMA, /* which cannot be told from the commas between fields */
} om_perf_outcome;

/* Writes into `text`. */
om_perf_outcome om_perf_line_parse(char *text, om_perf_line *line);

#endif
