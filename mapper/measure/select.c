/* The table that says which cells to measure. Its rows are those of profiles.csv, with no value. */
#include "cluster/cluster.h"
#include "measure/state.h"

enum {
    APP,
    MACHINE,
    MHZ,
    CORUNNERS,
    COLUMN_COUNT
};

static const om_column COLUMNS[] = {
    [APP] = {"app", OM_REQUIRED},
    [MACHINE] = {"machine", OM_OPTIONAL},
    [MHZ] = {"mhz", OM_OPTIONAL},
    [CORUNNERS] = {"corunners", OM_OPTIONAL},
};

static om_measured_cell *read_cell(om_measurement *measurement, om_table *table)
{
    const om_measure_settings *settings = &measurement->settings;
    /* A list of several is no command's name, since those hold no '&'. */
    const char *corunner = om_table_name(table, CORUNNERS);
    om_observation row = {.app = om_table_name(table, APP),
                          .machine = om_table_name(table, MACHINE),
                          .mhz = (int)lround(om_table_number(table, MHZ, OM_MHZ_RANGE)),
                          .corunners = &corunner,
                          .corunner_count = *corunner != '\0'};
    row.machine = *row.machine ? row.machine : settings->machine;
    row.mhz = row.mhz ? row.mhz : settings->mhz;
    return om_measurement_find(measurement, &row);
}

/* A pair is listed once, and stands for both of its directions. */
static void include(om_measurement *measurement, om_measured_cell *cell)
{
    cell->is_left_out = false;
    if (cell->corunner != OM_NO_CORUNNER)
        om_measurement_cell(measurement, cell->corunner, cell->app)->is_left_out = false;
}

bool om_measurement_select(om_measurement *measurement, om_error *error)
{
    for (int i = 0; i < measurement->cells.count; i++)
        measurement->cells.at[i].is_left_out = true;
    const char *path = measurement->settings.only;
    om_table *table = om_table_open(om_file(path), (om_schema){COLUMNS, COLUMN_COUNT}, error);
    bool has_any = false;
    while (om_table_next(table)) {
        om_measured_cell *cell = read_cell(measurement, table);
        if (cell)
            include(measurement, cell);
        measurement->rows_passed_over += !cell;
        has_any |= cell != NULL;
    }
    return om_table_close(table) &&
           (has_any || om_fail_at(error, (om_location){.path = path},
                                  "no row is a solo or pair of the commands, for this --machine "
                                  "and --mhz"));
}
