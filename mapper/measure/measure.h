/* Measuring commands alone and in pairs, each until its mean is known well enough. */
#ifndef OM_MEASURE_MEASURE_H
#define OM_MEASURE_MEASURE_H

#include "measure/commands.h"
#include "profile/observation.h"

typedef enum {
    OM_MEASURE_ANY_UNIT,
    OM_MEASURE_IPS,
    OM_MEASURE_SECONDS
} om_measure_unit;

typedef struct {
    const char *machine;
    int mhz; /* only a label for the rows; -1 or 0 for none */
    om_measure_unit unit;
    const char *cpus, *corunner_cpus; /* lists; NULL to have one of each chosen */
    bool is_solo;
    const char *only; /* a table of the cells to measure; NULL for all */
    int least_runs, most_runs, warm_ups;
    double spread; /* the standard error to reach, as a share of the mean rate */
    double timeout_seconds, lead_seconds;
    const char *sysfs;
} om_measure_settings;

typedef struct {
    const char *app, *corunner; /* of the run in hand; the latter is NULL if it is alone */
    int runs, runs_left;        /* made by this call, and the least that remain */
    int cells, settled, unsettled, failed; /* once it has ended */
    bool was_cancelled;
} om_measure_progress;

typedef struct {
    om_observation_sink sink;
    /* Called as runs go on, a few times a second. True stops the measuring. */
    bool (*cancelled)(void *context, const om_measure_progress *progress);
    void (*tell)(void *context, const char *label, const char *text);
    void *context;
} om_measure_hooks;

typedef struct om_measurement om_measurement;

om_measure_settings om_measure_default_settings(void);

/* The commands, and the settings' texts, must outlive it. */
om_measurement *om_measurement_new(const om_commands *commands, const om_measure_settings *settings,
                                   om_error *error);

/* Takes NULL. */
void om_measurement_free(om_measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_measurement, om_measurement_free)

/* Takes earlier observations, which then count as runs. It passes over those of other cells. */
om_observation_sink om_measurement_history(om_measurement *measurement);

/* Hands each run to the sink as it ends. A command that fails is told of, and is no error. */
bool om_measurement_run(om_measurement *measurement, om_measure_hooks hooks,
                        om_measure_progress *progress, om_error *error);

#endif
