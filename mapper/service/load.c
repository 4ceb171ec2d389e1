/* Starting from a cluster folder. Its machine types and profiles are stored, and its nodes and jobs
 * count as reported. */
#include "service/pricing.h"

/* The folder's rows are one batch, named after it, which replaces what it held at the last
 * start. */
static char *name_batch(const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *text = g_filename_display_name(path);
    return g_strconcat("load:", text, NULL);
}

/* The database takes rows of any machine type, so a misspelt one is caught here, as `plan`
 * would. */
static bool check_profiles(om_service *service, const om_files *files, om_error *error)
{
    g_autoptr(om_input) input = om_input_read_profiles(files, error);
    for (const char *const *text = input ? om_input_warnings(input) : NULL; text && *text; text++)
        om_log_warning(&service->log, "%s", *text);
    return input;
}

static bool store_tables(om_service *service, const om_files *files, om_error *error)
{
    g_auto(om_cluster) machines = {0};
    g_auto(om_batch) batch = {0};
    if ((files->machines &&
         !om_cluster_read_machines(&machines, om_file(files->machines), error)) ||
        (files->profiles && (!check_profiles(service, files, error) ||
                             !om_batch_read(&batch, om_file(files->profiles), error))))
        return false;
    g_autofree char *batch_id = name_batch(files->folder);
    om_store_change change = {.machines = &machines,
                              .added = files->profiles ? &batch : NULL,
                              .batch_id = batch_id,
                              .replaces = true};
    om_store_outcome outcome;
    if (!om_store_apply(service->store, &change, &outcome, error))
        return false;
    if (!outcome.model && outcome.added > 0 &&
        !(outcome.model = om_store_model(service->store, error)))
        return false;
    om_pricing_follow(service->pricing, &outcome);
    return true;
}

bool om_service_load(om_service *service, om_error *error)
{
    om_files files = {.folder = service->settings.folder};
    g_autofree char *machines = NULL;
    g_autofree char *profiles = NULL;
    g_autofree char *nodes = NULL;
    g_autofree char *jobs = NULL;
    if (!om_files_locate(&files, NULL, "machines", false, &machines, error) ||
        !om_files_locate(&files, NULL, "profiles", false, &profiles, error) ||
        !om_files_locate(&files, NULL, "nodes", false, &nodes, error) ||
        !om_files_locate(&files, NULL, "jobs", false, &jobs, error))
        return false;
    if (!machines && !profiles && !nodes && !jobs)
        return om_fail(error, OM_ERROR_INPUT,
                       "%s has none of machines.csv, profiles.csv, nodes.csv and jobs.csv",
                       files.folder);
    files.machines = machines;
    files.profiles = profiles;
    if (!store_tables(service, &files, error) ||
        (nodes && !om_placer_report_nodes(service->placer, om_file(nodes), false, error)) ||
        (jobs && !om_placer_report_jobs(service->placer, om_file(jobs), error)))
        return false;
    om_placer_totals totals = om_placer_get_totals(service->placer);
    om_log_info(&service->log, "loaded %s, with %d nodes and %d jobs", files.folder, totals.nodes,
                totals.jobs);
    return true;
}
