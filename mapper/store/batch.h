/* Observations that are stored together or not at all. */
#ifndef OM_STORE_BATCH_H
#define OM_STORE_BATCH_H

#include "store/archive.h"

typedef struct {
    om_archive rows; /* whose ids are their lines */
    om_location columns[OM_FIELD_COUNT];
    om_digest digest; /* of what the rows say, however they were written */
} om_batch;

/* Reads a profiles table, whose path must outlive the batch. Rows with no time get the present.
 * Clear the batch whether or not this succeeds. */
bool om_batch_read(om_batch *batch, om_source source, om_error *error);

void om_batch_clear(om_batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_batch, om_batch_clear)

#endif
