/* The calls that the online placer answers. Each checks its whole request before it changes
 * anything.
 */
#include <oppmap/limits.h>

#include "base/hostlist.h"
#include "service/calls.h"
#include "service/fields.h"
#include "service/rows.h"

enum {
    REMEMBERED_REPORTS = 100000,
    USUAL_SEATS = 10,
    MOST_SEATS = 1000,
    MOST_NAMES_BACK = 1000 /* so that a reply stays small; the rest come in the next */
};

static bool fail_unknown_node(const char *field, const char *name, om_error *error)
{
    return om_fail(error, OM_ERROR_UNKNOWN_NAME,
                   "%s: '%.255s' has not been reported; send it with ReportNodes", field, name);
}

static bool check_epoch(const om_service *service, guint64 epoch, om_error *error)
{
    return epoch == 0 || epoch == service->epoch ||
           om_fail(error, OM_ERROR_UNKNOWN_NAME,
                   "epoch: the service has restarted; report every node and job again");
}

typedef struct {
    const char *name; /* such as "running[]" */
    Oppmap__V1__Tasks **at;
    size_t count;
    enum {
        ON_OWN_NODE,   /* that of the heartbeat */
        ON_ANY_NODE,   /* or none */
        ON_NAMED_NODE, /* which may have been removed since */
        ON_KNOWN_NODE
    } where;
} task_list;

static bool check_tasks(const om_service *service, task_list list, om_error *error)
{
    double total = 0;
    for (size_t i = 0; i < list.count; i++) {
        const Oppmap__V1__Tasks *tasks = list.at[i];
        om_location at = {list.name, (int)i + 1, 0, "job"};

        total = MAX(tasks->tasks, 1) + (list.where == ON_OWN_NODE ? total : 0);
        if (!*tasks->job || strlen(tasks->job) > OM_MAX_NAME_BYTES)
            return om_fail_at(error, at, "give a name of up to %d bytes", OM_MAX_NAME_BYTES);
        at.column = "tasks";
        int most = list.where == ON_ANY_NODE ? OM_MAX_TASKS : OM_MAX_SLOTS;
        if (total > most)
            return om_fail_at(error, at, "this makes more tasks than the limit of %d", most);
        at.column = "node";
        if (list.where >= ON_NAMED_NODE && !*tasks->node)
            return om_fail_at(error, at, "this field is required");
        if (list.where == ON_KNOWN_NODE && !om_placer_knows_node(service->placer, tasks->node)) {
            g_autofree char *field =
                g_strconcat(om_name_row(list.name, at.line).text, ".node", NULL);
            return fail_unknown_node(field, tasks->node, error);
        }
    }
    /* A full service must still hear of the tasks that it knows. */
    int unknown = 0;
    bool is_crowded = om_placer_get_totals(service->placer).jobs + list.count > OM_MAX_LIVE_JOBS;
    for (size_t i = 0; i < list.count && is_crowded; i++)
        unknown += !om_placer_knows_job(service->placer, list.at[i]->job);
    return unknown == 0 || om_placer_has_room_for_jobs(service->placer, unknown, error);
}

static om_tasks tasks_of(const Oppmap__V1__Tasks *tasks, const char *node)
{
    return (om_tasks){tasks->job,
                      node           ? node
                      : *tasks->node ? tasks->node
                                     : NULL,
                      (int)MAX(tasks->tasks, 1)};
}

static bool is_repeat(om_service *service, const char *id)
{
    om_keys *ids = service->report_ids;
    if (!*id)
        return false;
    if (om_names_find(&ids[0], id) >= 0 || om_names_find(&ids[1], id) >= 0)
        return true;
    if (om_keys_count(&ids[0]) == REMEMBERED_REPORTS) {
        om_keys_clear(&ids[1]);
        ids[1] = ids[0];
        ids[0] = (om_keys){0};
    }
    om_names_add(&ids[0], id);
    return false;
}

/* Adds a name to a list of the reply, once. */
static void mention(om_service *service, char ***names, size_t *count, char *name)
{
    if (!*names)
        *names = om_arena_allocate(service->arena, MOST_NAMES_BACK + 1, sizeof **names);
    if (*count < MOST_NAMES_BACK && !g_strv_contains((const char *const *)*names, name))
        (*names)[(*count)++] = name;
}

static void mention_unknown_jobs(om_service *service, task_list list, char ***names, size_t *count)
{
    for (size_t i = 0; i < list.count; i++)
        if (!om_placer_knows_job(service->placer, list.at[i]->job))
            mention(service, names, count, list.at[i]->job);
}

bool om_answer_report_tasks(om_service *service, const void *message, void *answer, om_error *error)
{
    const Oppmap__V1__ReportTasksRequest *request = message;
    Oppmap__V1__ReportTasksResponse *reply = answer;
    const task_list lists[] = {
        [OM_TASKS_STARTED] = {"started[]", request->started, request->n_started, ON_KNOWN_NODE},
        [OM_TASKS_FINISHED] = {"finished[]", request->finished, request->n_finished, ON_ANY_NODE},
        [OM_TASKS_STOPPED] = {"stopped[]", request->stopped, request->n_stopped, ON_NAMED_NODE},
        [OM_TASKS_DECLINED] = {"declined[]", request->declined, request->n_declined, ON_NAMED_NODE},
    };
    for (om_task_event event = 0; event < G_N_ELEMENTS(lists); event++)
        if (!check_tasks(service, lists[event], error))
            return false;
    if (!om_check_id("report_id", request->report_id, error))
        return false;

    bool is_new = !is_repeat(service, request->report_id);
    for (om_task_event event = 0; event < G_N_ELEMENTS(lists) && is_new; event++)
        for (size_t i = 0; i < lists[event].count; i++)
            om_placer_report_tasks(service->placer, event, tasks_of(lists[event].at[i], NULL));
    mention_unknown_jobs(service, lists[OM_TASKS_STARTED], &reply->unknown_jobs,
                         &reply->n_unknown_jobs);
    return true;
}

bool om_answer_assign(om_service *service, const void *message, void *answer, om_error *error)
{
    const Oppmap__V1__AssignRequest *request = message;
    Oppmap__V1__AssignResponse *reply = answer;
    task_list running = {"running[]", request->running, request->n_running, ON_OWN_NODE};
    task_list finished = {"finished[]", request->finished, request->n_finished, ON_OWN_NODE};
    if (!*request->node)
        return om_fail(error, OM_ERROR_INPUT, "node: this field is required");
    if (!check_epoch(service, request->epoch, error) || !check_tasks(service, running, error) ||
        !check_tasks(service, finished, error) ||
        !om_check_id("report_id", request->report_id, error))
        return false;
    if (!om_placer_knows_node(service->placer, request->node))
        return fail_unknown_node("node", request->node, error);

    if (finished.count > 0 && !is_repeat(service, request->report_id))
        for (size_t i = 0; i < finished.count; i++)
            om_placer_report_tasks(service->placer, OM_TASKS_FINISHED,
                                   tasks_of(finished.at[i], request->node));
    om_tasks *tasks = om_arena_allocate(service->arena, running.count, sizeof *tasks);
    for (size_t i = 0; i < running.count; i++)
        tasks[i] = tasks_of(running.at[i], request->node);
    om_assignment assignment = om_placer_assign(
        service->placer,
        &(om_heartbeat){request->node, tasks, (int)running.count,
                        request->has_free_slots_case ? (int)MIN(request->free_slots, OM_MAX_SLOTS)
                                                     : -1});

    reply->starts = om_fields_to_messages(service->arena, &om_layout_of_start, assignment.starts,
                                          assignment.start_count);
    reply->n_starts = assignment.start_count;
    reply->mhz = assignment.mhz;
    reply->reason = (char *)(assignment.reason ? assignment.reason : "");
    reply->epoch = service->epoch;
    mention_unknown_jobs(service, running, &reply->unknown_jobs, &reply->n_unknown_jobs);
    return true;
}

static bool report_jobs(om_service *service, Oppmap__V1__Job *const *jobs, size_t count,
                        const char *name, om_error *error)
{
    g_auto(om_grid) grid = {0};
    om_source source;
    if (!om_rows_to_source(jobs, count, name, &grid, &source, error) ||
        !om_placer_report_jobs(service->placer, source, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (jobs[i]->running > 0)
            om_placer_expect_running(service->placer, jobs[i]->job,
                                     (int)MIN(jobs[i]->running, jobs[i]->tasks));
    return true;
}

bool om_answer_report_jobs(om_service *service, const void *message, void *answer, om_error *error)
{
    const Oppmap__V1__ReportJobsRequest *request = message;
    Oppmap__V1__ReportJobsResponse *reply = answer;
    if (!report_jobs(service, request->jobs, request->n_jobs, "jobs[]", error))
        return false;
    for (size_t i = 0; i < request->n_removed; i++)
        om_placer_remove_job(service->placer, request->removed[i]);
    const om_keys *profiled = &om_placer_model(service->placer)->input->cluster.app_names;
    for (size_t i = 0; i < request->n_jobs; i++)
        if (om_names_find(profiled, request->jobs[i]->app) < 0)
            mention(service, &reply->unprofiled_apps, &reply->n_unprofiled_apps,
                    request->jobs[i]->app);
    reply->jobs = om_placer_get_totals(service->placer).jobs;
    return true;
}

static bool check_host_lists(char *const *lists, size_t count, om_error *error)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double names = 0;
        const char *fault = om_hostlist_count(lists[i], &names);
        total += names;
        if (fault || total > OM_MAX_REPORTED_NAMES)
            return om_fail_at(error, (om_location){.path = "removed[]", .line = (int)i + 1}, "%s",
                              fault ? fault : "this makes more names than a service can know");
    }
    return true;
}

static bool remove_node(const char *name, void *placer)
{
    om_placer_remove_node(placer, name);
    return true;
}

bool om_answer_report_nodes(om_service *service, const void *message, void *answer, om_error *error)
{
    const Oppmap__V1__ReportNodesRequest *request = message;
    g_auto(om_grid) grid = {0};
    om_source source;
    if (!check_host_lists(request->removed, request->n_removed, error))
        return false;
    if (request->n_nodes > 0 &&
        (!om_rows_to_source(request->nodes, request->n_nodes, "nodes[]", &grid, &source, error) ||
         !om_placer_report_nodes(service->placer, source, true, error)))
        return false;
    for (size_t i = 0; i < request->n_removed; i++)
        om_hostlist_expand(request->removed[i], remove_node, service->placer);
    ((Oppmap__V1__ReportNodesResponse *)answer)->nodes =
        om_placer_get_totals(service->placer).nodes;
    return true;
}

bool om_answer_place(om_service *service, const void *message, void *answer, om_error *error)
{
    const Oppmap__V1__PlaceRequest *request = message;
    Oppmap__V1__PlaceResponse *reply = answer;
    bool defines = request->of_case == OPPMAP__V1__PLACE_REQUEST__OF_DEFINITION;
    if (request->of_case == OPPMAP__V1__PLACE_REQUEST__OF__NOT_SET)
        return om_fail(error, OM_ERROR_INPUT, "job: give this or definition");
    if (request->limit > MOST_SEATS)
        return om_fail(error, OM_ERROR_INPUT, "limit: the most is %d", MOST_SEATS);
    if (!check_epoch(service, request->epoch, error))
        return false;
    bool is_passing = defines && request->dry_run &&
                      !om_placer_knows_job(service->placer, request->definition->job);
    if (defines && !report_jobs(service, &request->definition, 1, "definition.", error))
        return false;
    const char *job = defines ? request->definition->job : request->job;
    if (!om_placer_knows_job(service->placer, job))
        return om_fail(
            error, OM_ERROR_UNKNOWN_NAME,
            "job: '%.255s' has not been reported; send it with ReportJobs, or as definition", job);

    om_seats seats = om_placer_place(
        service->placer, &(om_seat_request){job, request->limit ? (int)request->limit : USUAL_SEATS,
                                            (const char *const *)request->candidates,
                                            (int)request->n_candidates, request->dry_run});
    reply->seats =
        om_fields_to_messages(service->arena, &om_layout_of_seat, seats.seats, seats.seat_count);
    reply->n_seats = seats.seat_count;
    if (is_passing)
        om_placer_disown_job(service->placer, job);
    reply->reason = (char *)(seats.reason ? seats.reason : "");
    reply->epoch = service->epoch;
    return true;
}
