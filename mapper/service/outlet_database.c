/* An outlet to a profile database that no service holds. */
#include <oppmap/limits.h>

#include "service/outlet_kind.h"

/* A grid counts its bytes in an int. */
static const int MOST_GRID_BYTES = 1 << 30;

static bool open_store(om_outlet *outlet, om_error *error)
{
    /* The half-life that a service was given must stay. */
    outlet->store = om_store_open(outlet->destination.database, NAN, error);
    if (outlet->store)
        return true;
    if (g_str_has_suffix(error->message, "is using it"))
        g_strlcat(error->message, "; if that is a running service, use --server and not --db",
                  sizeof error->message);
    return false;
}

static void add_known(om_grid *grid, double number, bool is_known)
{
    if (is_known)
        om_grid_add_number(grid, number);
    else
        om_grid_add_text(grid, NULL);
}

/* In the order of om_observation_field. */
static void add_row(om_grid *grid, const om_observation *row)
{
    om_grid_add_text(grid, row->app);
    om_grid_add_text(grid, row->machine);
    for (om_observation_field unit = OM_FIELD_IPS; unit <= OM_FIELD_SECONDS; unit++)
        add_known(grid, row->value, unit == row->unit);
    add_known(grid, row->mhz, row->mhz > 0);
    om_grid_add_text(grid, NULL);
    for (int i = 0; i < row->corunner_count; i++)
        om_grid_add_item(grid, '&', row->corunners[i]);
    add_known(grid, row->watts, !isnan(row->watts));
    add_known(grid, row->package_watts, !isnan(row->package_watts));
    add_known(grid, (double)row->unix_seconds, row->unix_seconds > 0);
}

static bool make_batch(const om_archive *held, om_parcel parcel, om_batch *batch, om_error *error)
{
    g_auto(om_grid) grid = {0};
    const char *corunners[OM_MAX_SLOTS];
    for (int field = 0; field < OM_FIELD_COUNT; field++)
        om_names_add(&grid.columns, om_observation_field_name(field));
    for (int i = 0; i < parcel.count; i++) {
        om_observation row = om_archive_get(held, parcel.first + i, corunners);
        add_row(&grid, &row);
        if (grid.cells.count > MOST_GRID_BYTES)
            return om_fail(error, OM_ERROR_LIMIT,
                           "%s: its rows pass the limit of 1 GiB for one batch; split the file",
                           parcel.source);
    }
    if (!om_batch_read(batch, (om_source){.path = "rows[]", .grid = &grid}, error))
        return false;
    /* A conflict with stored rows should point into the source. */
    for (int field = 0; field < OM_FIELD_COUNT; field++)
        batch->columns[field] = (om_location){.path = parcel.source};
    for (int i = 0; i < parcel.count; i++)
        batch->rows.records.at[i].id = held->records.at[parcel.first + i].id;
    return true;
}

static bool apply(om_outlet *outlet, om_store_change change, om_store_outcome *outcome,
                  om_error *error)
{
    if (!om_store_apply(outlet->store, &change, outcome, error))
        return false;
    g_clear_pointer(&outcome->model, om_model_release);
    return true;
}

static bool write_rows(om_outlet *outlet, om_parcel parcel, om_stored *stored, om_error *error)
{
    g_auto(om_batch) batch = {0};
    om_store_outcome outcome;
    if (!make_batch(&outlet->held, parcel, &batch, error) ||
        !apply(outlet, (om_store_change){.added = &batch, .batch_id = batch.digest.text}, &outcome,
               error))
        return false;
    *(outcome.is_duplicate ? &stored->known : &stored->added) += parcel.count;
    return true;
}

static bool recall(om_outlet *outlet, om_observation_sink sink, om_error *error)
{
    const om_archive *archive = om_store_lock(outlet->store);
    const char *corunners[OM_MAX_SLOTS];
    bool succeeded = true;
    for (int i = 0; i < archive->records.count && succeeded; i++) {
        om_observation row = om_archive_get(archive, i, corunners);
        succeeded = sink.add(sink.context, &row, error);
    }
    om_store_unlock(outlet->store);
    return succeeded;
}

static bool add_machines(om_outlet *outlet, const om_machine_row *rows, int count,
                         om_stored *stored, om_error *error)
{
    g_auto(om_grid) grid = {0};
    om_grid_name_columns(&grid, (const char *[]){"machine", "slots", "memory_gb", NULL});
    const om_keys *known = &om_store_lock(outlet->store)->machines.machine_names;
    int added = 0;
    for (const om_machine_row *row = rows; row < rows + count; row++) {
        if (om_names_find(known, row->machine) >= 0)
            continue;
        om_grid_add_text(&grid, row->machine);
        om_grid_add_number(&grid, row->slots);
        add_known(&grid, row->memory_gb, isfinite(row->memory_gb));
        added++;
    }
    om_store_unlock(outlet->store);

    g_auto(om_cluster) machines = {0};
    om_store_outcome outcome;
    if (added > 0 && (!om_cluster_read_machines(
                          &machines, (om_source){.path = "machines[]", .grid = &grid}, error) ||
                      !apply(outlet, (om_store_change){.machines = &machines}, &outcome, error)))
        return false;
    stored->added += added;
    stored->known += count - added;
    return true;
}

const om_outlet_kind om_outlet_to_database = {open_store, write_rows, recall, add_machines, NULL};
