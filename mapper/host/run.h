/* One run of a command: pinned, timed, counted and metered. It is made in a keeper. */
#ifndef OM_HOST_RUN_H
#define OM_HOST_RUN_H

#include "host/counter.h"
#include "host/rapl.h"

typedef struct {
    char **arguments;
    const char *folder;
    om_cpus cpus;
    double timeout_seconds;
    bool keeps_output; /* otherwise only its standard error is kept */
    om_counted counted;
    om_rapl *rapl; /* may be NULL */
} om_run_request;

typedef struct {
    char fault[600]; /* how it failed, worded to follow its name; empty if it did not */
    double seconds;
    double count, joules; /* NaN if not known */
} om_run_result;

/* Gives up once `line` is readable. Nothing that the command started is left. `output` gets the
 * last of what it printed, as UTF-8. */
om_run_result om_run(const om_run_request *request, int line, GString *output);

#endif
