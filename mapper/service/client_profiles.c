/* The client's calls that store and fetch observations. */
#include <math.h>
#include <oppmap/limits.h>

#include "oppmap/v1/mapper.pb-c.h"
#include "service/client_call.h"

enum {
    BATCH_BYTES = OM_MAX_REQUEST_BYTES / 8,
    FRAMING_BYTES = 6 /* of one message in a list, at most */
};

static Oppmap__V1__Observation to_message(const om_profile_row *row)
{
    Oppmap__V1__Observation message = OPPMAP__V1__OBSERVATION__INIT;
    message.app = (char *)row->app;
    message.machine = (char *)row->machine;
    message.mhz = row->mhz;
    message.corunners = (char **)row->corunners;
    message.n_corunners = row->corunner_count;
    message.value_case = OPPMAP__V1__OBSERVATION__VALUE_IPS + row->unit;
    message.ips = row->value;
    message.watts = fmax(row->watts, 0);
    message.package_watts = fmax(row->package_watts, 0);
    message.unix_seconds = row->unix_seconds;
    return message;
}

static void take_duplicate(om_client *client, const void *reply, void *is_duplicate)
{
    (void)client;
    *(bool *)is_duplicate = ((const Oppmap__V1__IngestObservationsResponse *)reply)->duplicate;
}

/* Fills the request with as many of the rows as make a batch. */
static void fill_batch(om_arena *arena, const om_profile_row *rows, int count,
                       Oppmap__V1__IngestObservationsRequest *request)
{
    int taken = 0;
    for (size_t bytes = 0; taken < count && bytes < BATCH_BYTES; taken++) {
        Oppmap__V1__Observation message = to_message(&rows[taken]);
        bytes += protobuf_c_message_get_packed_size(&message.base) + FRAMING_BYTES;
    }
    Oppmap__V1__Observation *messages = om_arena_allocate(arena, taken, sizeof *messages);
    request->observations = om_arena_allocate(arena, taken, sizeof(void *));
    request->n_observations = taken;
    for (int i = 0; i < taken; i++) {
        messages[i] = to_message(&rows[i]);
        request->observations[i] = &messages[i];
    }
}

/* Digests the batch after all before it, so that two equal batches of one table both count. */
static char *next_id(GChecksum *so_far, const Oppmap__V1__IngestObservationsRequest *request)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    om_wire_pack(bytes, &request->base);
    g_checksum_update(so_far, bytes->data, bytes->len);
    g_autoptr(GChecksum) copy = g_checksum_copy(so_far);
    return g_strdup(g_checksum_get_string(copy));
}

bool om_client_ingest(om_client *client, const om_profile_row *rows, int count, om_stored *stored,
                      om_error *error)
{
    g_autoptr(GChecksum) so_far = g_checksum_new(G_CHECKSUM_SHA256);
    for (int sent = 0; sent < count;) {
        g_autoptr(om_arena) arena = om_arena_new();
        Oppmap__V1__IngestObservationsRequest request =
            OPPMAP__V1__INGEST_OBSERVATIONS_REQUEST__INIT;
        fill_batch(arena, rows + sent, count - sent, &request);
        int taken = (int)request.n_observations;
        /* With no id, a lone batch gets the one that it would have in a database file. */
        g_autofree char *id = taken == count ? g_strdup("") : next_id(so_far, &request);
        request.batch_id = id;
        bool is_duplicate = false;
        if (!om_client_call("/oppmap.v1.Mapper/IngestObservations", &request, 0,
                            (om_receiver){client,
                                          &oppmap__v1__ingest_observations_response__descriptor,
                                          take_duplicate, &is_duplicate},
                            error))
            return false;
        *(is_duplicate ? &stored->known : &stored->added) += taken;
        sent += taken;
    }
    return true;
}

typedef struct {
    void (*visit)(const om_profile_row *row, void *context);
    void *context;
} visitor;

static void take_page(om_client *client, const void *message, void *result)
{
    (void)client;
    const Oppmap__V1__ExportObservationsResponse *page = message;
    const visitor *each = result;
    for (size_t i = 0; i < page->n_observations; i++) {
        const Oppmap__V1__Observation *row = page->observations[i];
        if (row->value_case != OPPMAP__V1__OBSERVATION__VALUE__NOT_SET)
            each->visit(
                &(om_profile_row){row->app, row->machine, (int)row->mhz,
                                  (const char *const *)row->corunners, (int)row->n_corunners,
                                  row->value_case - OPPMAP__V1__OBSERVATION__VALUE_IPS, row->ips,
                                  row->watts, row->package_watts, row->unix_seconds},
                each->context);
    }
}

bool om_client_export(om_client *client, const char *machine,
                      void (*visit)(const om_profile_row *row, void *context), void *context,
                      om_error *error)
{
    Oppmap__V1__Filter filter = OPPMAP__V1__FILTER__INIT;
    Oppmap__V1__ExportObservationsRequest request = OPPMAP__V1__EXPORT_OBSERVATIONS_REQUEST__INIT;
    filter.machine = (char *)machine;
    request.filter = machine ? &filter : NULL;
    return om_client_call("/oppmap.v1.Mapper/ExportObservations", &request, 0,
                          (om_receiver){client,
                                        &oppmap__v1__export_observations_response__descriptor,
                                        take_page, &(visitor){visit, context}},
                          error);
}
