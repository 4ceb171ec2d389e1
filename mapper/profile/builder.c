#include "profile/builder.h"

#include <oppmap/limits.h>
#include <stdlib.h>

/* Meters are noisy, so only a draw below this share of idle_watts is taken to be wrong. */
static const double LEAST_SHARE_OF_IDLE = 0.9;

void om_profile_builder_init(om_profile_builder *builder, om_profile *profile,
                             const om_cluster *cluster)
{
    *builder = (om_profile_builder){.profile = profile, .cluster = cluster};
    om_keys_add(&profile->app_sets, "", 0);
    for (int machine = 0; machine < cluster->machines.count; machine++)
        om_names_add(&profile->machine_names, om_names_get(&cluster->machine_names, machine));
}

void om_profile_builder_clear(om_profile_builder *builder)
{
    g_free(builder->apps.at);
    om_keys_clear(&builder->clock_keys);
    g_free(builder->clocks.at);
    g_free(builder->rows.at);
    g_free(builder->weights.at);
    g_free(builder->watts.at);
}

static int add_app(om_profile_builder *builder, const char *name)
{
    int app = om_names_add(&builder->profile->app_names, name);
    if (app == builder->apps.count)
        om_vector_push(builder->apps, (om_app_record){.unit = OM_FIELD_APP});
    return app;
}

static int add_corunners(om_profile_builder *builder, const om_observation *observation)
{
    int count = observation->corunner_count;
    int apps[OM_MAX_SLOTS];
    if (count < 1)
        return OM_ALONE;
    for (int i = 0; i < count; i++)
        apps[i] = add_app(builder, observation->corunners[i]);
    if (count > 1) {
        qsort(apps, count, sizeof *apps, om_compare_ints);
        return om_keys_add(&builder->profile->app_sets, apps, count * sizeof *apps);
    }
    int *set = &builder->apps.at[apps[0]].set_of_one;
    if (*set == OM_ALONE)
        *set = om_keys_add(&builder->profile->app_sets, apps, sizeof *apps);
    return *set;
}

static int add_clock(om_profile_builder *builder, const om_observation *observation,
                     om_error *error)
{
    om_keys *names = &builder->profile->machine_names;
    om_setting named = {om_names_add(names, observation->machine), observation->mhz};
    om_location at = om_profile_builder_at(builder, OM_FIELD_MACHINE, observation->line);
    if (builder->cluster->machines.count > 0 && named.machine >= builder->cluster->machines.count) {
        om_cluster_fail_machine(builder->cluster, observation->machine, at, error);
        return -1;
    }
    if (named.machine >= OM_MAX_MACHINES) {
        om_fail_at(error, at, "more machine types than the limit of %d", OM_MAX_MACHINES);
        return -1;
    }
    int clock = om_keys_add(&builder->clock_keys, &named, sizeof named);
    if (clock == builder->clocks.count)
        om_vector_push(builder->clocks,
                       (om_named_clock){.named = named, .line = observation->line});
    return clock;
}

/* Files are mostly sorted, so the last row's app and clock are tried before any look-up. */
static bool identify(om_profile_builder *builder, const om_observation *observation, om_row *row,
                     om_error *error)
{
    const om_profile *profile = builder->profile;
    bool same_app = false;
    bool same_clock = false;
    if (builder->rows.count > 0) {
        *row = builder->rows.at[builder->rows.count - 1];
        om_setting last = builder->clocks.at[row->clock].named;
        same_app = strcmp(observation->app, om_names_get(&profile->app_names, row->app)) == 0;
        same_clock =
            last.mhz == observation->mhz &&
            !strcmp(observation->machine, om_names_get(&profile->machine_names, last.machine));
    }
    if (!same_app)
        row->app = add_app(builder, observation->app);
    if (!same_clock)
        row->clock = add_clock(builder, observation, error);
    row->corunners = add_corunners(builder, observation);
    return row->clock >= 0;
}

static bool check_unit(om_profile_builder *builder, const om_observation *observation, int app,
                       om_error *error)
{
    om_app_record *record = &builder->apps.at[app];
    if (record->unit == OM_FIELD_APP) {
        record->unit = observation->unit;
        record->line = observation->line;
    }
    return record->unit == observation->unit ||
           om_fail_at(error, om_profile_builder_at(builder, observation->unit, observation->line),
                      "'%s' is measured in %s on %s, and one app keeps one unit", observation->app,
                      om_observation_field_name(record->unit),
                      om_profile_builder_row(builder, record->line).text);
}

static bool add_watts(om_profile_builder *builder, const om_observation *observation, int machine,
                      om_error *error)
{
    const om_machine *type = &builder->cluster->machines.at[machine];
    bool from_package = isnan(observation->watts);
    double watts =
        from_package ? observation->package_watts + type->other_watts : observation->watts;
    om_location at = om_profile_builder_at(
        builder, from_package ? OM_FIELD_PACKAGE_WATTS : OM_FIELD_WATTS, observation->line);
    if (watts == 0 || watts < LEAST_SHARE_OF_IDLE * type->idle_watts) {
        const char *hint = from_package ? "check its other_watts"
                                        : "leave unknown watts empty, and put the processors' "
                                          "draw alone in package_watts";
        return om_fail_at(error, at,
                          "%g W for the whole node is below what '%s' draws when idle; %s", watts,
                          observation->machine, hint);
    }
    if (!isnan(watts)) {
        om_vector_push(builder->watts, (om_row_watts){builder->rows.count, watts});
    } else if (!builder->warned_of_package_watts) {
        builder->warned_of_package_watts = true;
        om_warn_at(builder->cluster->warnings, at,
                   "not used, since machine type '%s' has no other_watts", observation->machine);
    }
    return true;
}

static bool add(void *context, const om_observation *observation, om_error *error)
{
    om_profile_builder *builder = context;
    if (builder->rows.count == 0)
        memcpy(builder->columns, observation->columns, sizeof builder->columns);
    if (builder->rows.count == OM_MAX_PROFILE_ROWS)
        return om_fail_at(error, om_profile_builder_at(builder, OM_FIELD_APP, observation->line),
                          "more profile rows than the limit of %d", OM_MAX_PROFILE_ROWS);

    om_row row = {0};
    if (!identify(builder, observation, &row, error) ||
        !check_unit(builder, observation, row.app, error))
        return false;
    row.line = observation->line;
    row.rate = observation->value;
    if (observation->unit == OM_FIELD_SECONDS && row.rate > 0)
        row.rate = 1 / row.rate;

    om_named_clock *clock = &builder->clocks.at[row.clock];
    clock->rows++;
    bool has_watts = !isnan(observation->watts) || !isnan(observation->package_watts);
    if (has_watts && row.rate > 0 && builder->cluster->machines.count > 0 &&
        !add_watts(builder, observation, clock->named.machine, error))
        return false;
    om_vector_push(builder->rows, row);
    if (observation->weight > 0)
        om_vector_push(builder->weights, observation->weight);
    return true;
}

om_observation_sink om_profile_builder_sink(om_profile_builder *builder)
{
    return (om_observation_sink){add, builder};
}
