/* The calls that read stored observations back. */
#include <oppmap/limits.h>

#include "service/calls.h"
#include "service/page.h"

typedef struct {
    om_pager pager;
    OM_VECTOR(Oppmap__V1__Profile *) profiles;
} listing;

static void clear_listing(void *state)
{
    g_free(((listing *)state)->profiles.at);
}

static void *get_profile(void *source, int index, om_arena *arena)
{
    (void)arena;
    listing *state = source;
    return index < state->profiles.count ? state->profiles.at[index] : NULL;
}

static const om_page_list PROFILES[] = {{"profiles", get_profile}, {0}};

static bool send_profiles(om_errand *errand)
{
    if (om_pager_send(&((listing *)errand->state)->pager, errand, NULL))
        om_errand_then(errand, OM_READERS, send_profiles);
    return true;
}

static Oppmap__V1__Profile *new_profile(om_arena *arena, const om_archive *archive,
                                        const om_record *record)
{
    Oppmap__V1__Profile *profile = om_arena_message(arena, &oppmap__v1__profile__descriptor);
    profile->app = om_arena_copy_text(arena, om_names_get(&archive->app_names, record->app));
    profile->machine =
        om_arena_copy_text(arena, om_names_get(&archive->machine_names, record->machine));
    profile->unit = (char *)om_observation_field_name(record->unit);
    return profile;
}

bool om_step_list_profiles(om_errand *errand)
{
    const Oppmap__V1__ListProfilesRequest *request = errand->request;
    om_filter filter = om_filter_from_message(request->filter);
    listing *state = om_errand_new_state(errand, sizeof *state, clear_listing);
    state->pager = (om_pager){&oppmap__v1__list_profiles_response__descriptor, PROFILES, state, 0};

    g_auto(om_keys) pairs = {0};
    const om_archive *archive = om_store_lock(errand->service->store);
    for (int r = 0; r < archive->records.count; r++) {
        const om_record *record = &archive->records.at[r];
        if (!om_archive_matches(archive, &filter, r))
            continue;
        int pair = om_keys_add(&pairs, (int[]){record->app, record->machine}, 2 * sizeof(int));
        if (pair == state->profiles.count)
            om_vector_push(state->profiles, new_profile(errand->arena, archive, record));
        Oppmap__V1__Profile *profile = state->profiles.at[pair];
        profile->observations++;
        profile->solo_observations +=
            om_keys_size(&archive->corunner_lists, record->corunners) == 0;
        profile->newest_unix_seconds = MAX(profile->newest_unix_seconds, record->unix_seconds);
    }
    om_store_unlock(errand->service->store);
    return send_profiles(errand);
}

/* The archive may change between pages, so an export keeps its place by id. */
typedef struct {
    om_pager pager;
    om_filter filter;
    gint64 next_id, last_id;
    const om_archive *archive; /* while a page is made */
    int record;
} export;

static void *get_observation(void *source, int index, om_arena *arena)
{
    (void)index;
    export *state = source;
    const om_archive *archive = state->archive;
    while (state->record < archive->records.count &&
           !om_archive_matches(archive, &state->filter, state->record))
        state->record++;
    if (state->record == archive->records.count ||
        archive->records.at[state->record].id > state->last_id)
        return NULL;
    state->next_id = archive->records.at[state->record].id + 1;

    const char *corunners[OM_MAX_SLOTS];
    om_observation row = om_archive_get(archive, state->record++, corunners);
    Oppmap__V1__Observation *message =
        om_arena_message(arena, &oppmap__v1__observation__descriptor);
    message->app = (char *)row.app;
    message->machine = (char *)row.machine;
    message->mhz = row.mhz;
    message->n_corunners = row.corunner_count;
    message->corunners = om_arena_allocate(arena, row.corunner_count, sizeof *corunners);
    for (int i = 0; i < row.corunner_count; i++)
        message->corunners[i] = (char *)corunners[i];
    message->value_case = OPPMAP__V1__OBSERVATION__VALUE_IPS + (row.unit - OM_FIELD_IPS);
    message->ips = row.value;
    message->watts = fmax(row.watts, 0);
    message->package_watts = fmax(row.package_watts, 0);
    message->unix_seconds = row.unix_seconds;
    return message;
}

static const om_page_list OBSERVATIONS[] = {{"observations", get_observation}, {0}};

static bool send_observations(om_errand *errand)
{
    export *state = errand->state;
    const om_archive *archive = state->archive = om_store_lock(errand->service->store);
    if (state->next_id == 0 && archive->records.count > 0)
        state->last_id = archive->records.at[archive->records.count - 1].id;
    state->record = om_archive_seek(archive, state->next_id);
    if (om_pager_send(&state->pager, errand, NULL))
        om_errand_then(errand, OM_READERS, send_observations);
    om_store_unlock(errand->service->store);
    return true;
}

bool om_step_export(om_errand *errand)
{
    const Oppmap__V1__ExportObservationsRequest *request = errand->request;
    export *state = om_errand_new_state(errand, sizeof *state, NULL);
    state->filter = om_filter_from_message(request->filter);
    state->pager =
        (om_pager){&oppmap__v1__export_observations_response__descriptor, OBSERVATIONS, state, 0};
    return send_observations(errand);
}
