#include "store/batch.h"

#include <oppmap/limits.h>

/* A time far ahead would outweigh everything measured until then. */
static const gint64 MOST_SECONDS_AHEAD = 86400;

typedef struct {
    om_batch *batch;
    GChecksum *checksum;
    gint64 now;
} batch_reader;

static void digest_text(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void digest_row(GChecksum *checksum, const om_observation *row)
{
    double numbers[] = {row->mhz,
                        row->unit,
                        row->value,
                        fmax(row->watts, -1),
                        fmax(row->package_watts, -1),
                        (double)row->unix_seconds,
                        row->corunner_count};
    g_checksum_update(checksum, (const guchar *)numbers, sizeof numbers);
    digest_text(checksum, row->app);
    digest_text(checksum, row->machine);
    for (int i = 0; i < row->corunner_count; i++)
        digest_text(checksum, row->corunners[i]);
}

static bool add(void *context, const om_observation *observation, om_error *error)
{
    batch_reader *reader = context;
    om_batch *batch = reader->batch;
    om_location at = observation->columns[OM_FIELD_UNIX_SECONDS];
    at.line = observation->line;
    if (observation->unix_seconds > reader->now + MOST_SECONDS_AHEAD)
        return om_fail_at(error, at, "this is more than a day in the future");
    if (batch->rows.records.count == OM_MAX_PROFILE_ROWS)
        return om_fail_at(error, (om_location){.path = at.path, .line = at.line},
                          "more profile rows than the limit of %d", OM_MAX_PROFILE_ROWS);
    if (batch->rows.records.count == 0)
        memcpy(batch->columns, observation->columns, sizeof batch->columns);

    digest_row(reader->checksum, observation);
    om_observation dated = *observation;
    if (dated.unix_seconds == 0)
        dated.unix_seconds = reader->now;
    om_archive_add(&batch->rows, observation->line, 0, &dated);
    return true;
}

bool om_batch_read(om_batch *batch, om_source source, om_error *error)
{
    *batch = (om_batch){0};
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    batch_reader reader = {batch, checksum, g_get_real_time() / G_USEC_PER_SEC};
    if (!om_observations_read(source, (om_observation_sink){add, &reader}, error))
        return false;
    g_strlcpy(batch->digest.text, g_checksum_get_string(checksum), sizeof batch->digest.text);
    return true;
}

void om_batch_clear(om_batch *batch)
{
    om_archive_clear(&batch->rows);
}
