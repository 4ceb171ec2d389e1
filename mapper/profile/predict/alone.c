#include "profile/predict/alone.h"

#include "profile/predict/thin.h"

enum {
    /* Cells beyond those that the offsets use up, from which to tell how far off a guess may be. */
    LEAST_SPARE_CELLS = 4,
    LEAST_APPS_OF_MACHINE = 2,
    LEAST_CELLS_ACROSS_CLOCKS = 2,
};

/* At a clock that has no rows: how far it may be from the nearest that has, and the doubt that is
 * added for each unit of distance. Both are in logs. */
static const double MOST_CLOCK_DISTANCE = 0.7;
static const double DOUBT_PER_DISTANCE = 0.1;

struct om_alone {
    const om_profile *profile;
    om_quantity quantity;
    om_deadline *deadline;
    int apps, machines;
    int *cells_of_app, *apps_of_machine;
    int *group; /* of apps and then machine types: those that cells link share one */
    int spare_cells, cells_across_clocks;
    double slope;

    bool was_fitted;
    om_fit *fit;
    double *centres; /* of each app's logs; taken out, since the fit works in floats */
};

static int find_group(int *group, int member)
{
    while (group[member] != member)
        member = group[member] = group[group[member]];
    return member;
}

/* Counts an app's cells on one type, and adds them to the least squares for the clock's slope. */
static void survey(om_alone *alone, int machine, int app, double *products, double *squares)
{
    const om_profile *profile = alone->profile;
    int first = -1;
    double first_value = 0;
    for (int s = profile->first_setting[machine]; s < profile->first_setting[machine + 1]; s++) {
        double value = alone->quantity.get(alone->quantity.context, s, app);
        if (value == 0)
            continue;
        alone->cells_of_app[app]++;
        alone->spare_cells++;
        if (first < 0) {
            first = s;
            first_value = value;
            continue;
        }
        double clock = log((double)om_profile_mhz(profile, s) / om_profile_mhz(profile, first));
        *products += clock * log(value / first_value);
        *squares += clock * clock;
        alone->cells_across_clocks++;
    }
    if (first < 0)
        return;
    alone->apps_of_machine[machine]++;
    int own = find_group(alone->group, app);
    int machines = find_group(alone->group, alone->apps + machine);
    alone->spare_cells -= own != machines;
    alone->group[own] = machines;
}

om_alone *om_alone_new(const om_profile *profile, om_quantity quantity, om_deadline *deadline)
{
    int apps = om_keys_count(&profile->app_names);
    int machines = om_keys_count(&profile->machine_names);
    om_alone *alone = g_new(om_alone, 1);
    *alone = (om_alone){profile,
                        quantity,
                        deadline,
                        apps,
                        machines,
                        .cells_of_app = om_ints_filled(apps, 0),
                        .apps_of_machine = om_ints_filled(machines, 0),
                        .group = om_ints_filled(apps + machines, 0)};
    for (int member = 0; member < apps + machines; member++)
        alone->group[member] = member;
    double products = 0;
    double squares = 0;
    for (int machine = 0; machine < machines; machine++)
        for (int app = 0; app < apps; app++)
            survey(alone, machine, app, &products, &squares);
    for (int member = 0; member < apps + machines; member++)
        alone->group[member] = find_group(alone->group, member);
    alone->slope = squares > 0 ? products / squares : 0;
    return alone;
}

void om_alone_free(om_alone *alone)
{
    if (!alone)
        return;
    g_free(alone->cells_of_app);
    g_free(alone->apps_of_machine);
    g_free(alone->group);
    om_fit_free(alone->fit);
    g_free(alone->centres);
    g_free(alone);
}

static double clock_distance(const om_profile *profile, om_spot spot)
{
    if (spot.setting >= 0)
        return 0;
    int nearest = om_profile_nearest_setting(profile, spot.machine, spot.mhz);
    return fabs(log((double)spot.mhz / om_profile_mhz(profile, nearest)));
}

bool om_alone_covers(const om_alone *alone, om_spot spot, int app)
{
    const int *first = &alone->profile->first_setting[spot.machine];
    bool needs_slope = spot.setting < 0 || first[1] - first[0] > 1;
    return alone->spare_cells >= LEAST_SPARE_CELLS &&
           alone->apps_of_machine[spot.machine] >= LEAST_APPS_OF_MACHINE &&
           alone->group[app] == alone->group[alone->apps + spot.machine] &&
           (!needs_slope || alone->cells_across_clocks >= LEAST_CELLS_ACROSS_CLOCKS) &&
           clock_distance(alone->profile, spot) <= MOST_CLOCK_DISTANCE;
}

static void read_app(om_alone *alone, int app, int quota, om_readings *readings)
{
    const om_profile *profile = alone->profile;
    om_random random = {om_scramble(app)};
    int first = readings->count;
    for (int setting = 0; setting < profile->settings.count; setting++) {
        double value = alone->quantity.get(alone->quantity.context, setting, app);
        bool is_first = readings->count == first;
        if (value == 0 || !(is_first || om_thin_keeps(&random, alone->cells_of_app[app], quota)))
            continue;
        om_point at = om_spot_point(profile, om_spot_of(profile, setting), app, 0);
        if (is_first && alone->quantity.has_own_units)
            alone->centres[app] = log(value);
        double level = log(value) - alone->centres[app] - alone->slope * at.clock;
        om_vector_push(*readings, (om_reading){at, (float)level});
    }
}

static void centre(om_alone *alone, om_reading *readings, int count, int first_app, int end_app)
{
    double mean = 0;
    for (int i = 0; i < count; i++)
        mean += (double)readings[i].value / count;
    for (int i = 0; i < count; i++)
        readings[i].value -= (float)mean;
    for (int app = first_app; app < end_app; app++)
        alone->centres[app] += mean;
}

static void make_fit(om_alone *alone)
{
    bool has_own_units = alone->quantity.has_own_units;
    int quota = om_thin_quota(alone->cells_of_app, alone->apps);
    om_readings readings = {0};
    alone->centres = g_new0(double, alone->apps);
    for (int app = 0; app < alone->apps; app++) {
        int first = readings.count;
        read_app(alone, app, quota, &readings);
        if (has_own_units && readings.count > first)
            centre(alone, readings.at + first, readings.count - first, app, app + 1);
    }
    if (!has_own_units)
        centre(alone, readings.at, readings.count, 0, alone->apps);

    om_design design = {alone->apps, alone->machines, .has_own_units = has_own_units};
    const unsigned with_clocks[] = {OM_BY_APP | OM_TIMES_CLOCK, OM_BY_MACHINE | OM_TIMES_CLOCK,
                                    OM_BY_SETTING, OM_BY_APP | OM_BY_MACHINE,
                                    OM_BY_APP | OM_BY_MACHINE | OM_TIMES_CLOCK};
    if (om_readings_have_clocks(&readings))
        memcpy(design.effects, with_clocks, sizeof with_clocks);
    alone->fit = om_fit_new(&design, &readings, alone->deadline);
    alone->was_fitted = true;
    g_free(readings.at);
}

om_guess om_alone_guess(om_alone *alone, om_spot spot, int app, unsigned world)
{
    if (!om_alone_covers(alone, spot, app))
        return OM_NO_GUESS;
    if (!alone->was_fitted)
        make_fit(alone);
    if (!alone->fit)
        return OM_NO_GUESS;
    om_point point = om_spot_point(alone->profile, spot, app, 0);
    om_guess guess = om_fit_guess(alone->fit, point, world);
    guess.value += alone->centres[app] + alone->slope * point.clock;
    guess.doubt = hypot(guess.doubt, DOUBT_PER_DISTANCE * clock_distance(alone->profile, spot));
    return guess;
}
