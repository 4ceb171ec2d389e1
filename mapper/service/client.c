#include <oppmap/client.h>

#include <oppmap/limits.h>

#include "base/lines.h"
#include "place/plan.h"
#include "profile/rank.h"
#include "rpc/channel.h"
#include "service/client_call.h"
#include "service/fields.h"

/* For waiting in the service's queue, and for all that a time limit does not cut short. */
static const double SPARE_SECONDS = 600;

struct om_client {
    om_channel *channel;
    GPtrArray *warnings;
};

om_client *om_client_new(const char *address, const om_access *access, om_error *error)
{
    om_channel *channel = om_channel_new(address, access ? access : &(om_access){0}, error);
    if (!channel)
        return NULL;
    om_client *client = g_new(om_client, 1);
    *client = (om_client){channel, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(client->warnings, NULL);
    return client;
}

void om_client_free(om_client *client)
{
    if (!client)
        return;
    om_channel_free(client->channel);
    g_ptr_array_unref(client->warnings);
    g_free(client);
}

const char *const *om_client_warnings(const om_client *client)
{
    return (const char *const *)client->warnings->pdata;
}

/* Adds to a list that ends with NULL. */
static void add_texts(GPtrArray *list, char **texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_ptr_array_insert(list, (int)list->len - 1, g_strdup(texts[i]));
}

/* Leaves `file` NULL if the table is neither given nor, unless it is `required` there, in the
 * folder. */
static bool attach(om_arena *arena, const om_files *files, const char *given, const char *table,
                   Oppmap__V1__TableFile **file, om_error *error)
{
    g_autofree char *path = NULL;
    bool is_required = files->folder && strcmp(table, "machines") != 0;
    if (!om_files_locate(files, given, table, is_required, &path, error))
        return false;
    if (!path)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    om_lines lines;
    om_lines_open(&lines, path, error);
    while (text->len <= OM_MAX_REQUEST_BYTES && om_lines_next(&lines))
        g_string_append_c(g_string_append_len(text, lines.text, (gssize)lines.length), '\n');
    om_lines_close(&lines);
    if (text->len > OM_MAX_REQUEST_BYTES)
        return om_fail(error, OM_ERROR_LIMIT, "%s is larger than the %d MiB that a service takes",
                       path, OM_MAX_REQUEST_BYTES >> 20);
    g_autofree char *name = g_filename_display_name(path);
    *file = om_arena_message(arena, &oppmap__v1__table_file__descriptor);
    (*file)->name = om_arena_copy_text(arena, name);
    (*file)->content =
        (ProtobufCBinaryData){text->len, (uint8_t *)om_arena_copy_text(arena, text->str)};
    return !lines.failed;
}

static bool receive(om_payload reply, void *context, om_error *error)
{
    om_receiver *state = context;
    g_autoptr(om_arena) arena = om_arena_new();
    const void *page = om_wire_unpack(arena, state->type, reply, error);
    if (page)
        state->take(state->client, page, state->result);
    return page;
}

bool om_client_call(const char *path, const void *request, double seconds, om_receiver state,
                    om_error *error)
{
    GPtrArray *warnings = state.client->warnings;
    g_ptr_array_remove_range(warnings, 0, warnings->len - 1);
    return om_channel_call(state.client->channel,
                           &(om_exchange){path, request, seconds + SPARE_SECONDS, receive, &state},
                           error);
}

/* Adds a list of messages to a vector of structs. */
#define TAKE(vector, layout, page, list, texts)                                                    \
    om_fields_from_messages(layout, (page)->list, (page)->n_##list,                                \
                            om_vector_extend(vector, (int)(page)->n_##list), texts)

static void take_groups(om_plan *plan, const Oppmap__V1__PlanResponse *page)
{
    om_received *received = plan->received;
    for (size_t g = 0; g < page->n_groups; g++) {
        om_plan_group group = {.member_count = (int)page->groups[g]->n_mix};
        om_fields_from_message(&om_layout_of_group, page->groups[g], &group, received->texts);
        TAKE(received->members, &om_layout_of_member, page->groups[g], mix, received->texts);
        om_vector_push(received->groups, group);
    }
}

static void take_plan_page(om_client *client, const void *message, void *result)
{
    const Oppmap__V1__PlanResponse *page = message;
    om_plan *plan = result;
    om_received *received = plan->received;
    om_fields_from_message(&om_layout_of_summary, page->summary, &plan->audit.summary, NULL);
    om_fields_from_message(&om_layout_of_changes, page->changes, &received->changes.summary, NULL);
    received->has_changes |= page->changes != NULL;
    add_texts(client->warnings, page->warnings, page->n_warnings);
    add_texts(plan->notes, page->notes, page->n_notes);
    TAKE(received->jobs, &om_layout_of_job, page, jobs, received->texts);
    TAKE(received->apps, &om_layout_of_app, page, apps, received->texts);
    TAKE(received->steps, &om_layout_of_step, page, steps, received->texts);
    TAKE(received->slower, &om_layout_of_slower_job, page, slower, received->texts);
    TAKE(received->tasks, &om_layout_of_task, page, tasks, received->texts);
    take_groups(plan, page);
}

om_plan *om_client_plan(om_client *client, const om_client_plan_request *request,
                        const om_plan_settings *settings, om_error *error)
{
    g_autoptr(om_arena) arena = om_arena_new();
    const om_files *files = &request->files;
    Oppmap__V1__TableFiles tables = OPPMAP__V1__TABLE_FILES__INIT;
    if (!om_plan_check_settings(settings, error) ||
        !attach(arena, files, files->machines, "machines", &tables.machines, error) ||
        !attach(arena, files, files->nodes, "nodes", &tables.nodes, error) ||
        !attach(arena, files, files->jobs, "jobs", &tables.jobs, error) ||
        !attach(arena, &(om_files){0}, files->current, "current", &tables.current, error))
        return NULL;
    Oppmap__V1__PlanRequest message = OPPMAP__V1__PLAN_REQUEST__INIT;
    message.settings = om_fields_to_message(arena, &om_layout_of_settings, settings);
    message.files = &tables;
    message.from_running = request->from_running;
    message.include_tasks = request->includes_tasks;

    g_autoptr(om_plan) plan = om_plan_new_received();
    if (!om_client_call(
            "/oppmap.v1.Mapper/Plan", &message, 2 * settings->time_limit_seconds,
            (om_receiver){client, &oppmap__v1__plan_response__descriptor, take_plan_page, plan},
            error))
        return NULL;
    om_received_finish(plan->received);
    return g_steal_pointer(&plan);
}

static void take_rank_page(om_client *client, const void *message, void *result)
{
    const Oppmap__V1__RankResponse *page = message;
    om_ranking *ranking = result;
    add_texts(client->warnings, page->warnings, page->n_warnings);
    TAKE(ranking->apps, &om_layout_of_ranked_app, page, apps, ranking->texts);
    for (size_t i = 0; i < page->n_heat_maps; i++) {
        const Oppmap__V1__HeatMap *map = page->heat_maps[i];
        if (map->app_count >= 0 && map->app_count <= ranking->apps.count &&
            map->n_losses == (size_t)map->app_count * map->app_count)
            om_vector_push(ranking->maps,
                           (om_heat_map){g_string_chunk_insert(ranking->texts, map->machine), NULL,
                                         map->app_count,
                                         g_memdup2(map->losses, map->n_losses * sizeof(float))});
    }
}

om_rank *om_client_rank(om_client *client, const om_client_rank_request *request, om_error *error)
{
    g_autoptr(om_arena) arena = om_arena_new();
    Oppmap__V1__RankRequest message = OPPMAP__V1__RANK_REQUEST__INIT;
    message.include_heat_maps = request->includes_heat_maps;
    message.predicted = request->predicts;
    const om_files *files = &request->files;
    if (!attach(arena, files, files->machines, "machines", &message.machines, error))
        return NULL;
    om_ranking *ranking = om_ranking_new(NULL);
    if (!om_client_call(
            "/oppmap.v1.Mapper/Rank", &message, 0,
            (om_receiver){client, &oppmap__v1__rank_response__descriptor, take_rank_page, ranking},
            error)) {
        om_rank_free(&ranking->result);
        return NULL;
    }
    for (om_rank_app *app = ranking->apps.at; app < ranking->apps.at + ranking->apps.count; app++) {
        app->best.corunners = app->best.machine && !app->best.corunners ? "" : app->best.corunners;
        app->worst.corunners =
            app->worst.machine && !app->worst.corunners ? "" : app->worst.corunners;
    }
    ranking->result = (om_rank){ranking->apps.at, ranking->apps.count, ranking->maps.count};
    return &ranking->result;
}
