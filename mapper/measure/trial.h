/* Measuring one run of a command, alone or while another runs over and over beside it. */
#ifndef OM_MEASURE_TRIAL_H
#define OM_MEASURE_TRIAL_H

#include "host/run.h"

typedef struct {
    om_run_request measured;
    const GRegex *rate;      /* may be NULL */
    om_run_request corunner; /* with no arguments if there is none */
    double lead_seconds;     /* for which the co-runner runs first */
    bool (*cancelled)(void *context);
    void *context;
} om_trial;

typedef struct {
    om_run_result run;
    double rate;          /* that it printed */
    bool corunner_failed; /* the run's fault is then the co-runner's */
    bool was_cancelled;
} om_trial_result;

/* False only if no process could be started. None is left when it returns. */
bool om_trial_run(const om_trial *trial, om_trial_result *result, om_error *error);

#endif
