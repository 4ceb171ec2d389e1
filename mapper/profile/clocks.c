/* Settles each machine type's clocks. Measured clocks wander (2394, 2401), so rows snap to the
 * type's list or, with no list, to the commonest of their near-equal neighbours. */
#include <oppmap/limits.h>
#include <stdlib.h>

#include "profile/builder.h"

static const double FAR_FROM_LIST = 0.1;

/* The clocks that rows name for one machine type, highest first. */
typedef struct {
    om_named_clock **at;
    int count;
} clock_run;

static int compare_clocks(const void *a, const void *b)
{
    om_setting x = (*(om_named_clock *const *)a)->named;
    om_setting y = (*(om_named_clock *const *)b)->named;
    return x.machine != y.machine ? OM_COMPARE(x.machine, y.machine) : OM_COMPARE(y.mhz, x.mhz);
}

static void assign(om_profile *profile, om_named_clock *clock, int mhz)
{
    om_setting setting = {clock->named.machine, mhz};
    int last = profile->settings.count - 1;
    if (last < 0 || memcmp(&profile->settings.at[last], &setting, sizeof setting) != 0)
        om_vector_push(profile->settings, setting);
    clock->setting = profile->settings.count - 1;
}

int om_profile_snap_to_list(const om_cluster *cluster, int machine, int mhz)
{
    int count = cluster->machines.count > 0 ? cluster->machines.at[machine].clock_count : 0;
    int nearest = 0;
    for (int i = 0; i < count; i++) {
        int listed = cluster->listed_mhz.at[cluster->machines.at[machine].first_clock + i];
        int closer = abs(nearest - mhz) - abs(listed - mhz);
        if (i == 0 || closer > 0 || (closer == 0 && listed > nearest))
            nearest = listed;
    }
    return nearest;
}

static void snap_to_list(om_profile_builder *builder, clock_run run, int machine)
{
    bool warned = false;
    for (int i = 0; i < run.count; i++) {
        int named = run.at[i]->named.mhz;
        int nearest = om_profile_snap_to_list(builder->cluster, machine, named);
        assign(builder->profile, run.at[i], nearest);
        if (!warned && named > 0 && abs(nearest - named) > FAR_FROM_LIST * nearest) {
            warned = true;
            om_warn_at(builder->cluster->warnings,
                       om_profile_builder_at(builder, OM_FIELD_MHZ, run.at[i]->line),
                       "%d MHz counts as %d MHz, the nearest in its machine type's list", named,
                       nearest);
        }
    }
}

static void merge_near_equal(om_profile *profile, clock_run run)
{
    for (int first = 0, end = 0; first < run.count; first = end) {
        const om_named_clock *commonest = run.at[first];
        double least_mhz = run.at[first]->named.mhz * (1 - OM_NEAR_EQUAL_CLOCKS);
        for (; end < run.count && run.at[end]->named.mhz >= least_mhz; end++)
            if (run.at[end]->rows > commonest->rows)
                commonest = run.at[end];
        for (int i = first; i < end; i++)
            assign(profile, run.at[i], commonest->named.mhz);
    }
}

static bool settle_machine(om_profile_builder *builder, int machine, clock_run run, om_error *error)
{
    const om_cluster *cluster = builder->cluster;
    const char *name = om_names_get(&builder->profile->machine_names, machine);
    int listed = cluster->machines.count > 0 ? cluster->machines.at[machine].clock_count : 0;
    const om_named_clock *lowest = run.at[run.count - 1];
    om_location at = om_profile_builder_at(builder, OM_FIELD_MHZ, lowest->line);
    if (lowest->named.mhz == 0 && run.count > 1)
        return om_fail_at(error, at, "no clock is given for '%s' here, but %s gives one", name,
                          om_profile_builder_row(builder, run.at[0]->line).text);
    if (lowest->named.mhz == 0 && listed > 1)
        return om_fail_at(error, at, "no clock is given, but %s lists %d for '%s'",
                          cluster->machines_path, listed, name);

    int before = builder->profile->settings.count;
    if (listed > 0)
        snap_to_list(builder, run, machine);
    else
        merge_near_equal(builder->profile, run);
    return builder->profile->settings.count - before <= OM_MAX_CLOCKS ||
           om_fail_at(error, at, "'%s' has more clocks than the limit of %d", name, OM_MAX_CLOCKS);
}

bool om_profile_builder_settle_clocks(om_profile_builder *builder, om_error *error)
{
    om_profile *profile = builder->profile;
    int count = builder->clocks.count;
    g_autofree om_named_clock **sorted = g_new(om_named_clock *, count + 1);
    for (int i = 0; i < count; i++)
        sorted[i] = &builder->clocks.at[i];
    qsort(sorted, count, sizeof(om_named_clock *), compare_clocks);

    int machine_count = om_keys_count(&profile->machine_names);
    profile->first_setting = g_new0(int, machine_count + 1);
    for (int machine = 0, next = 0; machine < machine_count; machine++) {
        clock_run run = {sorted + next, 0};
        for (; next < count && sorted[next]->named.machine == machine; next++)
            run.count++;
        if (run.count > 0 && !settle_machine(builder, machine, run, error))
            return false;
        profile->first_setting[machine + 1] = profile->settings.count;
    }
    return true;
}
