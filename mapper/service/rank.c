/* The call Rank. */
#include <oppmap/rank.h>

#include "service/calls.h"
#include "service/fields.h"
#include "service/page.h"

typedef struct {
    om_pager pager;
    om_input *input;
    om_rank *rank;
    int machine; /* the next to map */
} ranking;

static void clear_ranking(void *context)
{
    ranking *state = context;
    om_rank_free(state->rank);
    om_input_free(state->input);
}

static void *get_warning(void *source, int index, om_arena *arena)
{
    (void)arena;
    return (void *)om_input_warnings(((ranking *)source)->input)[index];
}

static void *get_app(void *source, int index, om_arena *arena)
{
    const om_rank *rank = ((ranking *)source)->rank;
    return index < rank->app_count
               ? om_fields_to_message(arena, &om_layout_of_ranked_app, &rank->apps[index])
               : NULL;
}

static void *get_map(void *source, int index, om_arena *arena)
{
    (void)index;
    ranking *state = source;
    om_heat_map map;
    while (state->machine < state->rank->machine_count) {
        if (!om_rank_heat_map(state->rank, state->machine++, &map))
            continue;
        Oppmap__V1__HeatMap *message = om_arena_message(arena, &oppmap__v1__heat_map__descriptor);
        message->machine = (char *)map.machine;
        message->app_count = map.app_count;
        message->n_losses = (size_t)map.app_count * map.app_count;
        message->losses = memcpy(om_arena_allocate(arena, message->n_losses, sizeof(float)),
                                 map.losses, message->n_losses * sizeof(float));
        return message;
    }
    return NULL;
}

static const om_page_list LISTS[] = {
    {"warnings", get_warning}, {"apps", get_app}, {"heat_maps", get_map}, {0}};

static bool send_page(om_errand *errand)
{
    if (om_pager_send(&((ranking *)errand->state)->pager, errand, NULL))
        om_errand_then(errand, OM_READERS, send_page);
    return true;
}

bool om_step_rank(om_errand *errand)
{
    const Oppmap__V1__RankRequest *request = errand->request;
    ranking *state = om_errand_new_state(errand, sizeof *state, clear_ranking);
    state->input =
        om_store_input(errand->service->store,
                       (om_sources){.machines = om_source_from_file(request->machines, "machines")},
                       &errand->error);
    if (!state->input)
        return false;
    om_predict_settings settings = {.cancelled = om_errand_is_cancelled, .context = errand};
    state->rank = request->predicted ? om_rank_predict(state->input, &settings, &errand->error)
                                     : om_rank_compute(state->input);
    if (!state->rank)
        return false;
    state->machine = request->include_heat_maps ? 0 : state->rank->machine_count;
    state->pager = (om_pager){&oppmap__v1__rank_response__descriptor, LISTS, state, 0};
    return send_page(errand);
}
