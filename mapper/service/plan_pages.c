#include "service/plan_pages.h"

#include <oppmap/changes.h>

#include "base/hostlist.h"
#include "service/fields.h"

enum {
    MOST_HOST_LIST_BYTES = 256 << 10
};

static void *get_warning(void *source, int index, om_arena *arena)
{
    (void)arena;
    return (void *)om_input_warnings(((om_plan_pages *)source)->input)[index];
}

static void *get_note(void *source, int index, om_arena *arena)
{
    (void)arena;
    return (void *)om_plan_notes(((om_plan_pages *)source)->plan)[index];
}

static void *get_job(void *source, int index, om_arena *arena)
{
    const om_plan *plan = ((om_plan_pages *)source)->plan;
    if (index == om_plan_job_count(plan))
        return NULL;
    om_plan_job job = om_plan_get_job(plan, index);
    return om_fields_to_message(arena, &om_layout_of_job, &job);
}

static void *get_app(void *source, int index, om_arena *arena)
{
    const om_plan *plan = ((om_plan_pages *)source)->plan;
    if (index == om_plan_app_count(plan))
        return NULL;
    om_plan_app app = om_plan_get_app(plan, index);
    return om_fields_to_message(arena, &om_layout_of_app, &app);
}

typedef struct {
    om_plan_pages *pages;
    om_hostlist_writer writer;
    int nodes;
} splitter;

static void end_part(splitter *state)
{
    om_vector_push(state->pages->parts,
                   (om_host_part){om_hostlist_writer_finish(&state->writer), state->nodes});
}

static bool add_host(const char *name, void *context)
{
    splitter *state = context;
    if (state->writer.text->len >= MOST_HOST_LIST_BYTES) {
        end_part(state);
        *state = (splitter){state->pages, om_hostlist_writer_new(), 0};
    }
    om_hostlist_writer_add(&state->writer, name);
    state->nodes++;
    return true;
}

static void forget_parts(om_plan_pages *pages)
{
    while (pages->parts.count > 0)
        g_free(pages->parts.at[--pages->parts.count].nodes);
    pages->part = 0;
}

static void *get_group(void *source, int index, om_arena *arena)
{
    (void)index;
    om_plan_pages *pages = source;
    if (pages->group == om_plan_group_count(pages->plan))
        return NULL;
    om_plan_group group = om_plan_get_group(pages->plan, pages->group);
    if (pages->parts.count == 0 && strlen(group.nodes) > MOST_HOST_LIST_BYTES) {
        splitter state = {pages, om_hostlist_writer_new(), 0};
        om_hostlist_expand(group.nodes, add_host, &state);
        end_part(&state);
    }
    if (pages->parts.count > 0) {
        group.nodes = om_arena_copy_text(arena, pages->parts.at[pages->part].nodes);
        group.node_count = pages->parts.at[pages->part++].node_count;
    }
    if (pages->part == pages->parts.count) {
        forget_parts(pages);
        pages->group++;
    }
    Oppmap__V1__Group *message = om_fields_to_message(arena, &om_layout_of_group, &group);
    message->mix =
        om_fields_to_messages(arena, &om_layout_of_member, group.members, group.member_count);
    message->n_mix = group.member_count;
    return message;
}

static void *get_step(void *source, int index, om_arena *arena)
{
    const om_changes *changes = om_plan_changes(((om_plan_pages *)source)->plan);
    return changes && index < changes->step_count
               ? om_fields_to_message(arena, &om_layout_of_step, &changes->steps[index])
               : NULL;
}

static void *get_slower(void *source, int index, om_arena *arena)
{
    const om_changes *changes = om_plan_changes(((om_plan_pages *)source)->plan);
    return changes && index < changes->slower_count
               ? om_fields_to_message(arena, &om_layout_of_slower_job, &changes->slower[index])
               : NULL;
}

static void *get_task(void *source, int index, om_arena *arena)
{
    om_plan_pages *pages = source;
    if (!pages->includes_tasks || index == om_plan_get_summary(pages->plan)->tasks)
        return NULL;
    om_plan_task task = om_plan_get_task(pages->plan, index);
    return om_fields_to_message(arena, &om_layout_of_task, &task);
}

static const om_page_list LISTS[] = {
    {"warnings", get_warning}, {"notes", get_note},   {"jobs", get_job},
    {"apps", get_app},         {"groups", get_group}, {"steps", get_step},
    {"slower", get_slower},    {"tasks", get_task},   {0}};

void om_plan_pages_init(om_plan_pages *pages, const om_input *input, om_plan *plan,
                        bool includes_tasks)
{
    *pages = (om_plan_pages){{&oppmap__v1__plan_response__descriptor, LISTS, pages, 0},
                             .input = input,
                             .plan = plan,
                             .includes_tasks = includes_tasks};
}

void om_plan_pages_clear(om_plan_pages *pages)
{
    forget_parts(pages);
    g_free(pages->parts.at);
}

bool om_plan_pages_send(om_plan_pages *pages, om_errand *errand)
{
    Oppmap__V1__PlanResponse head = OPPMAP__V1__PLAN_RESPONSE__INIT;
    const om_changes *changes = om_plan_changes(pages->plan);
    if (!pages->has_begun)
        head.summary = om_fields_to_message(errand->arena, &om_layout_of_summary,
                                            om_plan_get_summary(pages->plan));
    if (!pages->has_begun && changes)
        head.changes =
            om_fields_to_message(errand->arena, &om_layout_of_changes, &changes->summary);
    pages->has_begun = true;
    return om_pager_send(&pages->pager, errand, &head);
}
