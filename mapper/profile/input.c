#include "profile/input.h"

#include "base/spelling.h"
#include "profile/builder.h"

enum {
    MOST_SPELLING_CHECKS = 10
};

bool om_files_locate(const om_files *files, const char *given, const char *table, bool required,
                     char **path, om_error *error)
{
    if (given) {
        *path = g_strdup(given);
        return true;
    }
    if (!files->folder)
        return !required ||
               om_fail(error, OM_ERROR_SETTINGS, "no folder is given, and no %s table", table);
    if (!g_file_test(files->folder, G_FILE_TEST_IS_DIR))
        return om_fail(error, OM_ERROR_SYSTEM, "%s: %s", files->folder,
                       g_file_test(files->folder, G_FILE_TEST_EXISTS) ? "not a folder"
                                                                      : "no such folder");
    g_autofree char *name = g_strconcat(table, ".csv", NULL);
    g_autofree char *plain = g_build_filename(files->folder, name, NULL);
    g_autofree char *gzipped = g_strconcat(plain, ".gz", NULL);
    bool has_plain = g_file_test(plain, G_FILE_TEST_EXISTS);
    bool has_gzipped = g_file_test(gzipped, G_FILE_TEST_EXISTS);
    if (has_plain && has_gzipped)
        return om_fail(error, OM_ERROR_INPUT, "both %s and %s exist; remove one", plain, gzipped);
    if (has_plain || has_gzipped || required)
        *path = has_gzipped ? g_steal_pointer(&gzipped) : g_steal_pointer(&plain);
    return true;
}

static bool read_machines(om_input *input, const om_sources *sources, om_error *error)
{
    if (sources->machines.path)
        return om_cluster_read_machines(&input->cluster, sources->machines, error);
    if (sources->stored)
        om_cluster_copy_machines(&input->cluster, sources->stored->machines);
    return true;
}

static bool read_current(om_input *input, om_source source, om_error *error)
{
    input->current = om_roster_read(&input->cluster, source, error);
    if (!input->current)
        return false;
    om_roster_excuse_pinned_gangs(input->current, &input->cluster);
    if (input->current->strays.count == 0)
        return true;
    const om_stray *first = input->current->strays.at;
    g_autofree char *fault = om_roster_describe(&input->cluster, first);
    om_warn_at(input->warnings, (om_location){.path = source.path, .line = first->line},
               "%s; of the %d such rows, tasks that no job has are stopped, and those on unknown "
               "nodes are taken as lost",
               fault, input->current->strays.count);
    return true;
}

static bool read_nodes_and_jobs(om_input *input, const om_sources *sources, om_error *error)
{
    return om_cluster_read_nodes(&input->cluster, sources->nodes, error) &&
           om_cluster_read_jobs(&input->cluster, sources->jobs, error) &&
           (!sources->current.path || read_current(input, sources->current, error));
}

static bool read_profiles(om_input *input, const om_sources *sources, om_error *error)
{
    const om_stored_profiles *stored = sources->stored;
    const om_keys *machines = stored ? stored->begin(stored->context) : NULL;
    for (int m = 0; machines && m < om_keys_count(machines); m++)
        om_cluster_imply_machine(&input->cluster, om_names_get(machines, m));
    input->profile.path = g_strdup(stored ? stored->name : sources->profiles.path);
    g_auto(om_profile_builder) builder;
    om_profile_builder_init(&builder, &input->profile, &input->cluster);
    om_observation_sink sink = om_profile_builder_sink(&builder);
    return (stored ? stored->read(stored->context, sink, error)
                   : om_observations_read(sources->profiles, sink, error)) &&
           om_profile_builder_settle_clocks(&builder, error) &&
           om_profile_builder_average(&builder, error);
}

static bool match_apps(om_input *input, om_error *error)
{
    const om_cluster *cluster = &input->cluster;
    const om_profile *profile = &input->profile;
    input->profile_app = g_new(int, om_keys_count(&cluster->app_names) + 1);
    for (int app = 0; app < om_keys_count(&cluster->app_names); app++) {
        const char *name = om_names_get(&cluster->app_names, app);
        int found = input->profile_app[app] = om_names_find(&profile->app_names, name);
        if (found < 0 || !profile->app_has_rows[found]) {
            g_autofree char *hint =
                om_spelling_hint(&profile->app_names, profile->app_has_rows, name);
            return om_fail_at(error, cluster->app_first_at.at[app],
                              "app '%s' has no profile in %s%s", name, profile->path, hint);
        }
    }
    return true;
}

static void warn_of_unprofiled_machines(om_input *input)
{
    const om_cluster *cluster = &input->cluster;
    const int *first_setting = input->profile.first_setting;
    for (int machine = 0; machine < cluster->machines.count; machine++) {
        const om_machine *type = &cluster->machines.at[machine];
        if (type->node_count > 0 && first_setting[machine] == first_setting[machine + 1])
            om_warn_at(input->warnings,
                       (om_location){.path = cluster->machines_path, .line = type->line},
                       "'%s' has no profile rows, so its nodes stay empty",
                       om_names_get(&cluster->machine_names, machine));
    }
}

/* A misspelt co-runner would quietly turn a measured pair into an unknown one. */
static void warn_of_misspelt_corunners(om_input *input)
{
    const om_profile *profile = &input->profile;
    int count = om_keys_count(&profile->app_names);
    for (int app = 0, tried = 0; app < count && tried < MOST_SPELLING_CHECKS; app++) {
        if (profile->app_has_rows[app])
            continue;
        tried++;
        const char *name = om_names_get(&profile->app_names, app);
        const char *nearest = om_spelling_nearest(&profile->app_names, profile->app_has_rows, name);
        if (om_spelling_distance(name, nearest) <= (strlen(name) > 3))
            om_warn_at(input->warnings, (om_location){.path = profile->path, .column = "corunners"},
                       "'%s' has no rows of its own; did you mean '%s'?", name, nearest);
    }
}

om_input *om_input_from(const om_sources *sources, om_error *error)
{
    bool is_whole = sources->nodes.path;
    g_autoptr(om_input) input = g_new0(om_input, 1);
    input->warnings = input->cluster.warnings = g_ptr_array_new_with_free_func(g_free);
    /* Profiles come last: they are by far the largest, and a slip elsewhere should fail at once. */
    if (!read_machines(input, sources, error) ||
        (is_whole && !read_nodes_and_jobs(input, sources, error)) ||
        !read_profiles(input, sources, error) || (is_whole && !match_apps(input, error)))
        return NULL;
    warn_of_unprofiled_machines(input);
    warn_of_misspelt_corunners(input);
    g_ptr_array_add(input->warnings, NULL);
    return g_steal_pointer(&input);
}

om_input *om_input_from_files(const om_files *files, bool is_whole,
                              const om_stored_profiles *stored, om_error *error)
{
    g_autofree char *machines = NULL;
    g_autofree char *nodes = NULL;
    g_autofree char *jobs = NULL;
    g_autofree char *profiles = NULL;
    bool needs_machines = is_whole && !(stored && stored->machines->machines.count > 0);
    if (!om_files_locate(files, files->machines, "machines", needs_machines, &machines, error) ||
        (is_whole && !(om_files_locate(files, files->nodes, "nodes", true, &nodes, error) &&
                       om_files_locate(files, files->jobs, "jobs", true, &jobs, error))) ||
        (!stored && !om_files_locate(files, files->profiles, "profiles", true, &profiles, error)))
        return NULL;
    return om_input_from(&(om_sources){om_file(machines), om_file(profiles), om_file(nodes),
                                       om_file(jobs), om_file(files->current), stored},
                         error);
}

om_input *om_input_read(const om_files *files, om_error *error)
{
    return om_input_from_files(files, true, NULL, error);
}

om_input *om_input_read_profiles(const om_files *files, om_error *error)
{
    return om_input_from_files(files, false, NULL, error);
}

bool om_input_require_cluster(const om_input *input, om_error *error)
{
    return input->profile_app ||
           om_fail(error, OM_ERROR_SETTINGS, "this needs nodes and jobs, not only profiles");
}

bool om_input_refuse_current(const om_input *input, om_error *error)
{
    return !input->current ||
           om_fail(error, OM_ERROR_SETTINGS, "this starts afresh, and takes no current placement");
}

const char *const *om_input_warnings(const om_input *input)
{
    return (const char *const *)input->warnings->pdata;
}

void om_input_free(om_input *input)
{
    if (!input)
        return;
    om_cluster_clear(&input->cluster);
    om_profile_clear(&input->profile);
    g_free(input->profile_app);
    om_roster_free(input->current);
    g_ptr_array_unref(input->warnings);
    g_free(input);
}
