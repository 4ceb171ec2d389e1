/* The inside of an om_measurement. */
#ifndef OM_MEASURE_STATE_H
#define OM_MEASURE_STATE_H

#include "host/run.h"
#include "measure/measure.h"

enum {
    OM_NO_CORUNNER = -1
};

/* One app, alone or beside one other. */
typedef struct {
    int app, corunner;
    int runs;
    double mean, squares; /* of its rates, and their squared distances from that mean */
    bool cannot_run;      /* as earlier rows say */
    bool failed, is_left_out;
} om_measured_cell;

typedef struct {
    om_observation_field unit; /* APP until earlier rows or the first run settle it */
    int warm_ups;
} om_measured_app;

struct om_measurement {
    const om_commands *commands;
    om_measure_settings settings;
    om_cpus cpus, corunner_cpus;
    bool has_counters;
    om_rapl rapl;
    om_measured_app *apps;
    int rows_passed_over;              /* of the table of cells */
    OM_VECTOR(om_measured_cell) cells; /* the solos, in the order of the apps, and then the pairs */
};

/* NULL for a pair, if only solos are measured. */
om_measured_cell *om_measurement_cell(om_measurement *measurement, int app, int corunner);

/* NULL unless it is one of this machine type and clock, and of the commands. */
om_measured_cell *om_measurement_find(om_measurement *measurement, const om_observation *row);

/* Leaves out the cells that the table in the settings lacks. */
bool om_measurement_select(om_measurement *measurement, om_error *error);

void om_measured_cell_add(om_measured_cell *cell, om_observation_field unit, double value);

/* The standard error of its mean, as a share of that; infinite before its second run. */
double om_measured_cell_spread(const om_measured_cell *cell);

/* Settles each app's unit. Fails where earlier rows have one that cannot be measured here. */
bool om_measurement_choose_units(om_measurement *measurement, om_error *error);

#endif
