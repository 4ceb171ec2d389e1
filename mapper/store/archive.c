#include "store/archive.h"

void om_archive_clear(om_archive *archive)
{
    g_free(archive->records.at);
    om_keys_clear(&archive->app_names);
    om_keys_clear(&archive->machine_names);
    g_free(archive->apps.at);
    om_keys_clear(&archive->corunner_lists);
    om_keys_clear(&archive->clocks);
    om_keys_clear(&archive->batch_ids);
    g_free(archive->digests.at);
    om_cluster_clear(&archive->machines);
}

int om_archive_add_batch(om_archive *archive, const char *id, om_digest digest)
{
    int batch = om_names_add(&archive->batch_ids, id);
    if (batch == archive->digests.count)
        om_vector_push(archive->digests, digest);
    return batch;
}

static int add_corunners(om_archive *archive, const om_observation *observation)
{
    if (observation->corunner_count == 0)
        return om_keys_add(&archive->corunner_lists, "", 0);
    const char *const *names = observation->corunners;
    if (observation->corunner_count == 1)
        return om_keys_add(&archive->corunner_lists, *names, strlen(*names) + 1);
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < observation->corunner_count; i++)
        g_string_append_c(g_string_append(list, names[i]), '\0');
    return om_keys_add(&archive->corunner_lists, list->str, list->len);
}

void om_archive_add(om_archive *archive, gint64 id, int batch, const om_observation *observation)
{
    om_record record = {.id = id,
                        .unix_seconds = observation->unix_seconds,
                        .value = observation->value,
                        .watts = observation->watts,
                        .package_watts = observation->package_watts,
                        .app = om_names_add(&archive->app_names, observation->app),
                        .machine = om_names_add(&archive->machine_names, observation->machine),
                        .corunners = add_corunners(archive, observation),
                        .batch = batch,
                        .mhz = observation->mhz,
                        .unit = observation->unit};
    if (record.app == archive->apps.count)
        om_vector_push(archive->apps, (om_archived_app){.first_record = archive->records.count});
    archive->apps.at[record.app].has_zero |= record.value == 0;
    archive->apps.at[record.app].has_company |= observation->corunner_count > 0;
    om_keys_add(&archive->clocks, (int[]){record.machine, record.mhz}, 2 * sizeof(int));
    archive->newest_unix_seconds = MAX(archive->newest_unix_seconds, record.unix_seconds);
    om_vector_push(archive->records, record);
}

om_observation om_archive_get(const om_archive *archive, int index, const char **corunners)
{
    const om_record *record = &archive->records.at[index];
    const char *name = om_keys_get(&archive->corunner_lists, record->corunners);
    const char *end = name + om_keys_size(&archive->corunner_lists, record->corunners);
    int count = 0;
    for (; name < end; name += strlen(name) + 1)
        corunners[count++] = name;
    return (om_observation){.app = om_names_get(&archive->app_names, record->app),
                            .machine = om_names_get(&archive->machine_names, record->machine),
                            .mhz = record->mhz,
                            .corunners = corunners,
                            .corunner_count = count,
                            .unit = record->unit,
                            .value = record->value,
                            .watts = record->watts,
                            .package_watts = record->package_watts,
                            .unix_seconds = record->unix_seconds};
}

int om_archive_seek(const om_archive *archive, gint64 id)
{
    int low = 0;
    for (int high = archive->records.count; low < high;) {
        int middle = low + (high - low) / 2;
        if (archive->records.at[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool om_archive_is_novel(const om_archive *archive, const om_archive *added)
{
    for (int a = 0; a < added->apps.count; a++) {
        int app = om_names_find(&archive->app_names, om_names_get(&added->app_names, a));
        if (app < 0 || added->apps.at[a].has_zero ||
            added->apps.at[a].has_company > archive->apps.at[app].has_company)
            return true;
    }
    for (int c = 0; c < om_keys_count(&added->clocks); c++) {
        const int *clock = om_keys_get(&added->clocks, c);
        const char *name = om_names_get(&added->machine_names, clock[0]);
        int key[] = {om_names_find(&archive->machine_names, name), clock[1]};
        if (om_keys_find(&archive->clocks, key, sizeof key) < 0)
            return true;
    }
    for (int list = 0; list < om_keys_count(&added->corunner_lists); list++) {
        const char *name = om_keys_get(&added->corunner_lists, list);
        for (const char *end = name + om_keys_size(&added->corunner_lists, list); name < end;
             name += strlen(name) + 1)
            if (om_names_find(&archive->app_names, name) < 0)
                return true;
    }
    return false;
}

/* A new clock can regroup the near-equal ones, and a new name or pair can pass a limit on sizes. */
bool om_archive_may_conflict(const om_archive *archive, const om_archive *added)
{
    if (om_archive_is_novel(archive, added))
        return true;
    for (int a = 0; a < added->apps.count; a++)
        if (archive->apps.at[om_names_find(&archive->app_names, om_names_get(&added->app_names, a))]
                .has_zero)
            return true;
    return false;
}

static bool is_named(const om_keys *names, int id, const char *wanted)
{
    return !wanted || !*wanted || strcmp(om_names_get(names, id), wanted) == 0;
}

bool om_archive_matches(const om_archive *archive, const om_filter *filter, int index)
{
    const om_record *record = &archive->records.at[index];
    return is_named(&archive->app_names, record->app, filter->app) &&
           is_named(&archive->machine_names, record->machine, filter->machine) &&
           is_named(&archive->batch_ids, record->batch, filter->batch_id) &&
           (filter->before_unix_seconds == 0 || record->unix_seconds < filter->before_unix_seconds);
}
