#include "store/store.h"

#include <oppmap/limits.h>
#include <pthread.h>

#include "store/replay.h"
#include "store/tables.h"

enum {
    /* Up to here a model takes about as long to build as a commit takes to reach the disk. */
    FEW_RECORDS = 50000
};

static const char NAME[] = "the service's database";

struct om_store {
    om_sql *sql;
    pthread_rwlock_t lock; /* of the archive; the thread that changes it may read without */
    om_archive archive;
};

om_store *om_store_open(const char *path, double half_life_seconds, om_error *error)
{
    om_sql *sql = om_sql_open(path, true, error);
    if (!sql)
        return NULL;
    om_store *store = g_new0(om_store, 1);
    store->sql = sql;
    pthread_rwlock_init(&store->lock, NULL);
    om_sql_begin(sql, error);
    om_tables_set_half_life(sql, half_life_seconds);
    om_tables_read(sql, &store->archive);
    if (!om_sql_end(sql, true))
        g_clear_pointer(&store, om_store_close);
    return store;
}

void om_store_close(om_store *store)
{
    if (!store)
        return;
    om_sql_close(store->sql);
    pthread_rwlock_destroy(&store->lock);
    om_archive_clear(&store->archive);
    g_free(store);
}

const om_archive *om_store_lock(om_store *store)
{
    pthread_rwlock_rdlock(&store->lock);
    return &store->archive;
}

void om_store_unlock(om_store *store)
{
    pthread_rwlock_unlock(&store->lock);
}

typedef struct {
    om_replay replay;
    om_store *store;
    bool is_locked;
} late_replay;

static const om_keys *lock_and_begin(void *context)
{
    late_replay *late = context;
    om_store_lock(late->store);
    late->is_locked = true;
    return om_replay_begin(&late->replay);
}

/* The caller's own tables can take seconds to read, and writes must not wait for that. */
om_input *om_store_input(om_store *store, om_sources sources, om_error *error)
{
    late_replay late = {{.archive = &store->archive, .name = NAME}, store, false};
    g_auto(om_cluster) machines = {0};
    om_cluster_copy_machines(&machines, &om_store_lock(store)->machines);
    om_store_unlock(store);
    om_stored_profiles stored = om_replay_profiles(&late.replay);
    stored.machines = &machines;
    stored.begin = lock_and_begin;
    sources.stored = &stored;
    om_input *input = om_input_from(&sources, error);
    if (late.is_locked)
        om_store_unlock(store);
    om_replay_clear(&late.replay);
    return input;
}

om_model *om_store_model(om_store *store, om_error *error)
{
    om_input *input = om_store_input(store, (om_sources){0}, error);
    return input ? om_model_new(input, error) : NULL;
}

/* Builds a model from the archive and the batch. With `may_skip`, a batch that only repeats known
 * apps and clocks is checked in time that does not grow with the archive. */
static bool check(const om_archive *archive, const om_batch *added, bool may_skip, om_model **model,
                  om_error *error)
{
    if (added && archive->records.count > OM_MAX_PROFILE_ROWS - added->rows.records.count)
        return om_fail(error, OM_ERROR_LIMIT,
                       "%s would hold more observations than the limit of %d", NAME,
                       OM_MAX_PROFILE_ROWS);
    bool skips = may_skip && added && archive->records.count > FEW_RECORDS &&
                 !om_archive_may_conflict(archive, &added->rows);
    g_auto(om_replay) replay = {archive, NAME, added, .only_first_of_each_app = skips};
    om_stored_profiles stored = om_replay_profiles(&replay);
    g_autoptr(om_input) input = om_input_from(&(om_sources){.stored = &stored}, error);
    if (!input || skips)
        return input;
    *model = om_model_new(g_steal_pointer(&input), error);
    return *model;
}

static void find_deleted(const om_archive *archive, const om_store_change *change, om_ints *records)
{
    bool replaces = change->added && change->replaces;
    int named = replaces ? om_names_find(&archive->batch_ids, change->batch_id) : -1;
    for (int r = 0; r < archive->records.count && (replaces || change->deleted); r++) {
        int batch = archive->records.at[r].batch;
        if ((change->deleted && om_archive_matches(archive, change->deleted, r)) ||
            batch == named ||
            (replaces && strcmp(archive->digests.at[batch].text, change->added->digest.text) == 0))
            om_vector_push(*records, r);
    }
}

static gint64 next_id(const om_archive *archive)
{
    return archive->records.count > 0 ? archive->records.at[archive->records.count - 1].id + 1 : 1;
}

static void append(om_archive *archive, const om_store_change *change)
{
    const om_archive *rows = &change->added->rows;
    int batch = om_archive_add_batch(archive, change->batch_id, change->added->digest);
    const char *corunners[OM_MAX_SLOTS];
    for (int i = 0; i < rows->records.count; i++) {
        om_observation row = om_archive_get(rows, i, corunners);
        om_archive_add(archive, next_id(archive), batch, &row);
    }
}

/* All but an addition is rare, so the archive is then simply read again, before the commit. */
static bool commit(om_store *store, const om_store_change *change, const om_ints *deleted,
                   om_model **model, om_error *error)
{
    om_sql *sql = store->sql;
    bool reshapes = change->machines || deleted->count > 0;
    g_auto(om_archive) reshaped = {0};
    const om_archive *base = reshapes ? &reshaped : &store->archive;
    om_sql_begin(sql, error);
    if (change->machines)
        om_tables_put_machines(sql, change->machines);
    if (deleted->count > 0)
        om_tables_delete(sql, &store->archive, deleted);
    if (reshapes)
        om_tables_read(sql, &reshaped);
    bool is_sound = !sql->failed && check(base, change->added, !reshapes, model, error);
    if (is_sound && change->added)
        om_tables_add_batch(sql, change->batch_id, change->added, next_id(base));
    if (!om_sql_end(sql, is_sound))
        return false;

    pthread_rwlock_wrlock(&store->lock);
    if (reshapes) {
        om_archive old = store->archive;
        store->archive = reshaped;
        reshaped = old;
    }
    if (change->added)
        append(&store->archive, change);
    pthread_rwlock_unlock(&store->lock);
    return true;
}

bool om_store_apply(om_store *store, const om_store_change *change, om_store_outcome *outcome,
                    om_error *error)
{
    const om_archive *archive = &store->archive;
    om_store_change rest = *change;
    *outcome = (om_store_outcome){0};
    int earlier = rest.added ? om_names_find(&archive->batch_ids, rest.batch_id) : -1;
    outcome->is_duplicate =
        earlier >= 0 && strcmp(archive->digests.at[earlier].text, rest.added->digest.text) == 0;
    if (outcome->is_duplicate)
        rest.added = NULL;
    else if (earlier >= 0 && !rest.replaces)
        return om_fail(error, OM_ERROR_CONFLICT,
                       "batch_id: '%s' was used for other observations; give each batch its own id",
                       rest.batch_id);
    if (rest.machines && om_cluster_has_machines(&archive->machines, rest.machines))
        rest.machines = NULL;

    om_ints deleted = {0};
    find_deleted(archive, &rest, &deleted);
    outcome->is_novel = rest.machines || deleted.count > 0 ||
                        (rest.added && om_archive_is_novel(archive, &rest.added->rows));
    bool succeeded = (!rest.machines && !rest.added && deleted.count == 0) ||
                     commit(store, &rest, &deleted, &outcome->model, error);
    g_free(deleted.at);
    outcome->added = rest.added ? rest.added->rows.records.count : 0;
    outcome->deleted = deleted.count;
    if (!succeeded)
        g_clear_pointer(&outcome->model, om_model_release);
    return succeeded;
}
