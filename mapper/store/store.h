/* The profile database as its one writer holds it. A change is kept only if a model can still be
 * built from the whole, so what is stored can always be planned with. */
#ifndef OM_STORE_STORE_H
#define OM_STORE_STORE_H

#include "profile/model.h"
#include "store/batch.h"

typedef struct om_store om_store;

/* Makes the file if there is none, and records the half-life in it: 0 for no ageing, or NaN to
 * keep the one that it has. */
om_store *om_store_open(const char *path, double half_life_seconds, om_error *error);

/* Takes NULL. */
void om_store_close(om_store *store);

/* Each part may be NULL. */
typedef struct {
    const om_cluster *machines; /* to add or replace */
    const om_filter *deleted;
    const om_batch *added;
    const char *batch_id;
    bool replaces; /* any batch with the same id or the same rows */
} om_store_change;

typedef struct {
    int added, deleted;
    bool is_duplicate;
    bool is_novel; /* it did more than add rates for the apps and clocks that were known */
    om_model
        *model; /* for the caller to release; NULL if the change could be checked without one */
} om_store_outcome;

/* Makes the whole change or none of it, and returns once it is on disk. For one thread at a
 * time. */
bool om_store_apply(om_store *store, const om_store_change *change, om_store_outcome *outcome,
                    om_error *error);

/* Any thread may call the rest. */

/* With the stored profiles and, unless `sources` has some, the stored machine types. */
om_input *om_store_input(om_store *store, om_sources sources, om_error *error);

om_model *om_store_model(om_store *store, om_error *error);

/* Changes wait until it is unlocked. */
const om_archive *om_store_lock(om_store *store);
void om_store_unlock(om_store *store);

#endif
