/* Archives to and from the database's tables. Call these inside a transaction. */
#ifndef OM_STORE_TABLES_H
#define OM_STORE_TABLES_H

#include "store/batch.h"
#include "store/sql.h"

/* `archive` must be zeroed. */
void om_tables_read(om_sql *sql, om_archive *archive);

/* NaN keeps the one that is stored, and stores 0 if there is none. */
void om_tables_set_half_life(om_sql *sql, double half_life_seconds);
void om_tables_put_machines(om_sql *sql, const om_cluster *machines);

/* Its rows get consecutive ids. */
void om_tables_add_batch(om_sql *sql, const char *id, const om_batch *batch, gint64 first_id);

/* Also forgets the batches that this empties, so that they can be sent again. */
void om_tables_delete(om_sql *sql, const om_archive *archive, const om_ints *records);

#endif
