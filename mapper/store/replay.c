#include "store/replay.h"

#include <oppmap/limits.h>

/* Weights stay far above the least double, so a cell whose rows are all old keeps its mean. */
static const double MOST_HALVINGS = 900;

typedef struct {
    om_observation_sink sink;
    const om_location *columns;
    double half_life_seconds;
    gint64 newest_unix_seconds;
    const char *corunners[OM_MAX_SLOTS];
} player;

static bool play(player *state, const om_archive *archive, int index, int line, om_error *error)
{
    om_observation observation = om_archive_get(archive, index, state->corunners);
    observation.line = line;
    observation.columns = state->columns;
    /* Only ratios of weights count, so a mean does not change as time passes. */
    double age = (double)(state->newest_unix_seconds - observation.unix_seconds);
    if (state->half_life_seconds > 0)
        observation.weight = exp2(-MIN(age / state->half_life_seconds, MOST_HALVINGS));
    return state->sink.add(state->sink.context, &observation, error);
}

static bool play_all(void *context, om_observation_sink sink, om_error *error)
{
    const om_replay *replay = context;
    const om_archive *archive = replay->archive;
    const om_archive *added = replay->added ? &replay->added->rows : NULL;
    om_location columns[OM_FIELD_COUNT];
    for (int field = 0; field < OM_FIELD_COUNT; field++)
        columns[field] = (om_location){.column = om_observation_field_name(field)};
    player state = {.sink = sink,
                    .columns = added ? replay->added->columns : columns,
                    .half_life_seconds = archive->half_life_seconds,
                    .newest_unix_seconds =
                        MAX(archive->newest_unix_seconds, added ? added->newest_unix_seconds : 0)};

    int count = replay->only_first_of_each_app ? archive->apps.count : archive->records.count;
    for (int i = 0; i < count; i++) {
        int index = replay->only_first_of_each_app ? archive->apps.at[i].first_record : i;
        if (!play(&state, archive, index, -1 - index, error))
            return false;
    }
    for (int i = 0; added && i < added->records.count; i++)
        if (!play(&state, added, i, (int)added->records.at[i].id, error))
            return false;
    return true;
}

static void add_names(om_keys *names, const om_keys *source)
{
    for (int id = 0; id < om_keys_count(source); id++)
        om_names_add(names, om_names_get(source, id));
}

const om_keys *om_replay_begin(void *context)
{
    om_replay *replay = context;
    add_names(&replay->machine_names, &replay->archive->machine_names);
    if (replay->added)
        add_names(&replay->machine_names, &replay->added->rows.machine_names);
    return &replay->machine_names;
}

om_stored_profiles om_replay_profiles(om_replay *replay)
{
    return (om_stored_profiles){.name = replay->added ? replay->added->columns->path : replay->name,
                                .machines = &replay->archive->machines,
                                .begin = om_replay_begin,
                                .read = play_all,
                                .context = replay};
}

void om_replay_clear(om_replay *replay)
{
    om_keys_clear(&replay->machine_names);
}
