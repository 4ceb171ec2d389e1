/* An outlet to a running service. */
#include <oppmap/limits.h>

#include "rpc/wire.h"
#include "service/outlet_kind.h"

static bool open_client(om_outlet *outlet, om_error *error)
{
    outlet->client = om_client_new(outlet->destination.server, outlet->destination.access, error);
    return outlet->client;
}

static bool write_rows(om_outlet *outlet, om_parcel parcel, om_stored *stored, om_error *error)
{
    g_autoptr(om_arena) arena = om_arena_new();
    g_autofree om_profile_row *rows = g_new(om_profile_row, parcel.count);
    const char *names[OM_MAX_SLOTS];
    for (int i = 0; i < parcel.count; i++) {
        om_observation row = om_archive_get(&outlet->held, parcel.first + i, names);
        const char **corunners = om_arena_allocate(arena, row.corunner_count, sizeof *names);
        for (int c = 0; c < row.corunner_count; c++)
            corunners[c] = names[c];
        rows[i] = (om_profile_row){row.app,         row.machine,        row.mhz,
                                   corunners,       row.corunner_count, row.unit - OM_FIELD_IPS,
                                   row.value,       row.watts,          row.package_watts,
                                   row.unix_seconds};
    }
    om_error failure;
    return om_client_ingest(outlet->client, rows, parcel.count, stored, &failure) ||
           om_fail(error, failure.code, "sending the rows of %s: %s", parcel.source,
                   failure.message);
}

typedef struct {
    om_observation_sink sink;
    om_error *error;
    bool failed;
} recaller;

static void pass_on(const om_profile_row *row, void *context)
{
    recaller *state = context;
    om_observation observation = {.app = row->app,
                                  .machine = row->machine,
                                  .mhz = row->mhz,
                                  .corunners = row->corunners,
                                  .corunner_count = row->corunner_count,
                                  .unit = OM_FIELD_IPS + row->unit,
                                  .value = row->value,
                                  .watts = row->watts > 0 ? row->watts : NAN,
                                  .package_watts =
                                      row->package_watts > 0 ? row->package_watts : NAN,
                                  .unix_seconds = row->unix_seconds};
    state->failed =
        state->failed || !state->sink.add(state->sink.context, &observation, state->error);
}

static bool recall(om_outlet *outlet, om_observation_sink sink, om_error *error)
{
    recaller state = {sink, error, false};
    return om_client_export(outlet->client, NULL, pass_on, &state, error) && !state.failed;
}

static bool add_machines(om_outlet *outlet, const om_machine_row *rows, int count,
                         om_stored *stored, om_error *error)
{
    return om_client_add_machines(outlet->client, rows, count, stored, error);
}

const om_outlet_kind om_outlet_to_service = {open_client, write_rows, recall, add_machines, NULL};
