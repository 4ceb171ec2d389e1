/* profiles.csv: a row for each observation. */
#include "profile/observation.h"

#include <oppmap/limits.h>

#include "cluster/cluster.h"

static const om_column COLUMNS[] = {
    [OM_FIELD_APP] = {"app", OM_REQUIRED},
    [OM_FIELD_MACHINE] = {"machine", OM_REQUIRED},
    [OM_FIELD_IPS] = {"ips", OM_ONE_OF},
    [OM_FIELD_RATE] = {"rate", OM_ONE_OF},
    [OM_FIELD_SECONDS] = {"seconds", OM_ONE_OF},
    [OM_FIELD_MHZ] = {"mhz", OM_OPTIONAL},
    [OM_FIELD_CORUNNERS] = {"corunners", OM_OPTIONAL},
    [OM_FIELD_WATTS] = {"watts", OM_OPTIONAL},
    [OM_FIELD_PACKAGE_WATTS] = {"package_watts", OM_OPTIONAL},
    [OM_FIELD_UNIX_SECONDS] = {"unix_seconds", OM_OPTIONAL},
};

/* Ratios of any two rates, and their sums, then stay far inside a double's range. */
static const double LEAST_VALUE = 1e-24;
static const double MOST_VALUE = 1e24;

static const om_range TIME_RANGE = {0, 1e11, 0};

const char *om_observation_field_name(om_observation_field field)
{
    return COLUMNS[field].name;
}

static bool is_within(double number, om_range range)
{
    return isnan(number) || (number >= range.least && number <= range.most);
}

bool om_observation_is_sound(const om_observation *observation)
{
    double value = observation->value;
    return (value == 0 || (value >= LEAST_VALUE && value <= MOST_VALUE)) &&
           (observation->mhz == 0 || is_within(observation->mhz, OM_MHZ_RANGE)) &&
           is_within(observation->watts, OM_WATTS_RANGE) &&
           is_within(observation->package_watts, OM_WATTS_RANGE) &&
           is_within((double)observation->unix_seconds, TIME_RANGE);
}

static void read_value(om_table *table, om_observation *observation)
{
    int filled = 0;
    for (int unit = OM_FIELD_IPS; unit <= OM_FIELD_SECONDS; unit++) {
        if (!om_table_has(table, unit))
            continue;
        if (filled++)
            om_table_fail(table, unit, "%s is filled too; give one of ips, rate and seconds",
                          COLUMNS[observation->unit].name);
        observation->unit = unit;
        observation->value = om_table_number(table, unit, (om_range){0, MOST_VALUE, 0});
        if (observation->value > 0 && observation->value < LEAST_VALUE)
            om_table_fail(table, unit, "'%.40s' is too small; the least is %g, or 0 for cannot run",
                          om_table_text(table, unit), LEAST_VALUE);
    }
    if (filled)
        return;
    int unit = OM_FIELD_IPS;
    while (om_table_at(table, unit).column_number == 0)
        unit++;
    bool has_choice =
        unit < OM_FIELD_SECONDS && om_table_at(table, OM_FIELD_SECONDS).column_number > 0;
    om_table_fail(table, unit, "%s; write 0 for cannot run, or drop the row",
                  has_choice ? "none of ips, rate and seconds is given" : "the cell is empty");
}

static int read_corunners(om_table *table, const char **names)
{
    int count = 0;
    char *rest = om_table_text(table, OM_FIELD_CORUNNERS);
    for (char *item; (item = om_table_item(table, OM_FIELD_CORUNNERS, &rest));) {
        if (count + 1 == OM_MAX_SLOTS) {
            om_table_fail(table, OM_FIELD_CORUNNERS, "more than the limit of %d", count);
            break;
        }
        names[count++] = om_table_item_name(table, OM_FIELD_CORUNNERS, item);
    }
    return count;
}

static void read_row(om_table *table, om_observation *observation, const char **corunners)
{
    observation->line = om_table_at(table, -1).line;
    observation->app = om_table_name(table, OM_FIELD_APP);
    observation->machine = om_table_name(table, OM_FIELD_MACHINE);
    observation->mhz = (int)(om_table_number(table, OM_FIELD_MHZ, OM_MHZ_RANGE) + 0.5);
    observation->corunner_count = read_corunners(table, corunners);
    read_value(table, observation);
    observation->watts = om_table_number(table, OM_FIELD_WATTS, OM_WATTS_RANGE);
    observation->package_watts = om_table_number(table, OM_FIELD_PACKAGE_WATTS, OM_WATTS_RANGE);
    observation->unix_seconds = (gint64)om_table_number(table, OM_FIELD_UNIX_SECONDS, TIME_RANGE);
}

bool om_observations_read(om_source source, om_observation_sink sink, om_error *error)
{
    om_table *table = om_table_open(source, (om_schema){COLUMNS, OM_FIELD_COUNT}, error);
    om_location columns[OM_FIELD_COUNT];
    for (int field = 0; field < OM_FIELD_COUNT; field++)
        columns[field] = om_table_at(table, field);

    const char *corunners[OM_MAX_SLOTS];
    om_observation observation = {.corunners = corunners, .columns = columns};
    while (om_table_next(table)) {
        read_row(table, &observation, corunners);
        if (!om_table_failed(table) && !sink.add(sink.context, &observation, error))
            om_table_abandon(table);
    }
    if (observation.line == 0)
        om_table_fail(table, -1, "the table has no rows");
    return om_table_close(table);
}
