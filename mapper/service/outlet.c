#include <oppmap/limits.h>
#include <unistd.h>

#include "service/outlet_kind.h"

om_outlet *om_outlet_open(om_destination destination, om_error *error)
{
    g_autoptr(om_outlet) outlet = g_new(om_outlet, 1);
    *outlet = (om_outlet){.kind = destination.server     ? &om_outlet_to_service
                                  : destination.database ? &om_outlet_to_database
                                                         : &om_outlet_to_csv,
                          .destination = destination,
                          .file = -1};
    return outlet->kind->open(outlet, error) ? g_steal_pointer(&outlet) : NULL;
}

void om_outlet_close(om_outlet *outlet)
{
    if (!outlet)
        return;
    om_client_free(outlet->client);
    om_store_close(outlet->store);
    if (outlet->file >= 0)
        close(outlet->file);
    om_archive_clear(&outlet->held);
    g_free(outlet->parcels.at);
    g_free(outlet);
}

void om_outlet_begin(om_outlet *outlet, const char *source)
{
    om_vector_push(outlet->parcels, (om_parcel){source, outlet->held.records.count, 0});
}

static bool hold(void *context, const om_observation *observation, om_error *error)
{
    om_outlet *outlet = context;
    om_parcel *parcel = &outlet->parcels.at[outlet->parcels.count - 1];
    if (outlet->held.records.count == OM_MAX_PROFILE_ROWS)
        return om_fail_at(error, (om_location){.path = parcel->source, .line = observation->line},
                          "more profile rows than the limit of %d", OM_MAX_PROFILE_ROWS);
    om_archive_add(&outlet->held, observation->line, 0, observation);
    parcel->count++;
    return true;
}

om_observation_sink om_outlet_sink(om_outlet *outlet)
{
    return (om_observation_sink){hold, outlet};
}

bool om_outlet_commit(om_outlet *outlet, om_stored *stored, om_error *error)
{
    om_stored now = {0};
    om_error failure = {0};
    bool succeeded = !outlet->kind->check || outlet->kind->check(outlet, &failure);
    for (int i = 0; i < outlet->parcels.count && succeeded; i++)
        succeeded = outlet->parcels.at[i].count == 0 ||
                    outlet->kind->write(outlet, outlet->parcels.at[i], &now, &failure);
    if (!succeeded && now.added == 0)
        *error = failure;
    else if (!succeeded)
        om_fail(error, failure.code,
                "%.800s; the first %d of %d rows are stored, and sending them again adds only the "
                "rest",
                failure.message, now.added + now.known, outlet->held.records.count);
    stored->added += now.added;
    stored->known += now.known;
    om_archive_clear(&outlet->held);
    outlet->held = (om_archive){0};
    outlet->parcels.count = 0;
    return succeeded;
}

bool om_outlet_recall(om_outlet *outlet, om_observation_sink sink, om_error *error)
{
    return outlet->kind->recall(outlet, sink, error);
}

bool om_outlet_add_machines(om_outlet *outlet, const om_machine_row *rows, int count,
                            om_stored *stored, om_error *error)
{
    return outlet->kind->add_machines(outlet, rows, count, stored, error);
}

om_client *om_outlet_client(const om_outlet *outlet)
{
    return outlet->client;
}
