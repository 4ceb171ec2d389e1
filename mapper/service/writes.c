/* The calls that change the database. */
#include "service/calls.h"
#include "service/pricing.h"
#include "service/rows.h"

static bool publish(om_errand *errand)
{
    om_store_outcome *outcome = errand->state;
    if (outcome->deleted > 0)
        om_log_info(&errand->service->log, "deleted %d observations", outcome->deleted);
    om_pricing_follow(errand->service->pricing, outcome);
    return true;
}

/* NULL on failure. The reply waits until the placer has the change. */
static const om_store_outcome *apply(om_errand *errand, om_store_change change)
{
    om_store_outcome *outcome = om_errand_new_state(errand, sizeof *outcome, NULL);
    om_errand_then_on_loop(errand, publish);
    return om_store_apply(errand->service->store, &change, outcome, &errand->error) ? outcome
                                                                                    : NULL;
}

bool om_step_ingest(om_errand *errand)
{
    const Oppmap__V1__IngestObservationsRequest *request = errand->request;
    if (!om_check_id("batch_id", request->batch_id, &errand->error))
        return false;
    g_auto(om_grid) grid = {0};
    g_auto(om_batch) batch = {0};
    om_source source;
    if (!om_rows_to_source(request->observations, request->n_observations, "observations[]", &grid,
                           &source, &errand->error) ||
        !om_batch_read(&batch, source, &errand->error))
        return false;

    Oppmap__V1__IngestObservationsResponse reply = OPPMAP__V1__INGEST_OBSERVATIONS_RESPONSE__INIT;
    reply.batch_id = *request->batch_id ? request->batch_id : batch.digest.text;
    const om_store_outcome *outcome =
        apply(errand, (om_store_change){.added = &batch, .batch_id = reply.batch_id});
    if (!outcome)
        return false;
    reply.added = outcome->added;
    reply.duplicate = outcome->is_duplicate;
    om_errand_send(errand, &reply);
    return true;
}

bool om_step_delete(om_errand *errand)
{
    const Oppmap__V1__DeleteObservationsRequest *request = errand->request;
    om_filter filter = om_filter_from_message(request->filter);
    bool filters = request->filter && (*filter.app || *filter.machine || *filter.batch_id ||
                                       filter.before_unix_seconds != 0);
    if (filters == (bool)request->all)
        return om_fail(&errand->error, OM_ERROR_INPUT,
                       filters ? "all: give this or a filter, not both"
                               : "filter: set one of its fields, or set all to delete everything");
    const om_store_outcome *outcome = apply(errand, (om_store_change){.deleted = &filter});
    if (!outcome)
        return false;
    Oppmap__V1__DeleteObservationsResponse reply = OPPMAP__V1__DELETE_OBSERVATIONS_RESPONSE__INIT;
    reply.deleted = outcome->deleted;
    om_errand_send(errand, &reply);
    return true;
}

bool om_step_report_machines(om_errand *errand)
{
    const Oppmap__V1__ReportMachinesRequest *request = errand->request;
    g_auto(om_grid) grid = {0};
    g_auto(om_cluster) machines = {0};
    om_source source;
    if (request->n_machines > 0 &&
        (!om_rows_to_source(request->machines, request->n_machines, "machines[]", &grid, &source,
                            &errand->error) ||
         !om_cluster_read_machines(&machines, source, &errand->error)))
        return false;
    if (!apply(errand, (om_store_change){.machines = &machines})) {
        om_error cause = errand->error;
        return om_fail(&errand->error, cause.code, "%s%s",
                       cause.code == OM_ERROR_INPUT ? "machines: these contradict " : "",
                       cause.message);
    }

    const om_keys *names = &om_store_lock(errand->service->store)->machines.machine_names;
    Oppmap__V1__ReportMachinesResponse reply = OPPMAP__V1__REPORT_MACHINES_RESPONSE__INIT;
    reply.n_machines = om_keys_count(names);
    reply.machines = om_arena_allocate(errand->arena, reply.n_machines, sizeof *reply.machines);
    for (int m = 0; m < om_keys_count(names); m++)
        reply.machines[m] = (char *)om_names_get(names, m);
    om_errand_send(errand, &reply);
    om_store_unlock(errand->service->store);
    return true;
}
