#include "service/routes.h"

#include "report/report.h"
#include "service/metrics.h"

enum {
    MOST_SHOWN_JOBS = 1000,
    HTTP_TOO_MANY_REQUESTS = 429
};

static void reply_plainly(struct evhttp_request *request, int status, const char *text)
{
    om_web_reply(request, status, "text/plain; charset=utf-8", text, strlen(text));
}

static void serve_health(struct evhttp_request *request, void *context)
{
    bool is_draining = ((om_service *)context)->is_draining;
    reply_plainly(request, is_draining ? HTTP_SERVUNAVAIL : HTTP_OK,
                  is_draining ? "draining\n" : "ok\n");
}

static void serve_metrics(struct evhttp_request *request, void *context)
{
    g_autoptr(GString) text = om_metrics_print(context);
    om_web_reply(request, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text->str,
                 text->len);
}

typedef struct {
    om_placer_totals totals;
    const char *uptime;
    int observations;
    double calls;
} standing;

#define TOTAL(member, title, kind) OM_FIELD(standing, member, title, title, kind, OM_IN_HTML)

static const om_field TOTAL_FIELDS[] = {
    TOTAL(totals.nodes, "nodes", OM_INTEGER),
    TOTAL(totals.nodes_up, "nodes up", OM_INTEGER),
    TOTAL(totals.nodes_silent, "nodes silent", OM_INTEGER),
    TOTAL(totals.slots, "slots", OM_COUNT),
    TOTAL(totals.free_slots, "free slots", OM_COUNT),
    TOTAL(totals.jobs, "jobs", OM_INTEGER),
    TOTAL(totals.placed_tasks, "tasks placed", OM_COUNT),
    TOTAL(totals.waiting_tasks, "tasks waiting", OM_COUNT),
    TOTAL(totals.handed_out, "tasks handed out so far", OM_COUNT),
    TOTAL(observations, "observations", OM_INTEGER),
    TOTAL(calls, "calls", OM_COUNT),
    TOTAL(uptime, "up for", OM_TEXT),
    {0},
};

#define JOB(member, title, kind) OM_FIELD(om_job_standing, member, #member, title, kind, OM_IN_HTML)

static const om_field JOB_FIELDS[] = {
    JOB(job, NULL, OM_TEXT),
    JOB(app, NULL, OM_TEXT),
    JOB(placed, NULL, OM_INTEGER),
    JOB(waiting, NULL, OM_INTEGER),
    JOB(priority, NULL, OM_REAL),
    JOB(waited_seconds, "seconds since its last start", OM_COUNT),
    {0},
};

/* Its charts take a while for many apps, so it is drawn on a worker, from a copy. */
typedef struct {
    om_work work;
    om_service *service;
    struct evhttp_request *request;
    om_model *model;
    standing now;
    om_job_standing jobs[MOST_SHOWN_JOBS];
    int job_count;
    GStringChunk *texts;
    char *html;
    size_t size;
} status_page;

static void draw_status(om_work *work)
{
    status_page *page = (status_page *)work;
    FILE *stream = open_memstream(&page->html, &page->size);
    if (!stream)
        return;
    om_sections sections = {0};
    om_vector_push(sections, (om_section){"summary", TOTAL_FIELDS, OM_IN_HTML, .is_record = true,
                                          OM_ROWS(&page->now, 1)});
    om_vector_push(sections, (om_section){"jobs", JOB_FIELDS, OM_IN_HTML, .heading = "Jobs",
                                          .caption = "The first 1,000 that have tasks.",
                                          OM_ROWS(page->jobs, page->job_count)});
    g_autoptr(om_rank) rank = om_rank_compute(page->model->input);
    om_report_with_rank(&(om_output){stream, OM_FORMAT_HTML, .title = "oppmap serve"}, rank,
                        &sections);
    fclose(stream);
}

static void send_status(om_work *work)
{
    status_page *page = (status_page *)work;
    if (page->html)
        om_web_reply(page->request, HTTP_OK, "text/html; charset=utf-8", page->html, page->size);
    else
        reply_plainly(page->request, HTTP_SERVUNAVAIL, "the page could not be made\n");
    page->service->queued[OM_READERS]--;
    om_model_release(page->model);
    g_string_chunk_free(page->texts);
    free(page->html);
    g_free(page);
}

static void serve_status(struct evhttp_request *request, void *context)
{
    om_service *service = context;
    if (service->queued[OM_READERS] >= service->settings.most_queued) {
        reply_plainly(request, HTTP_TOO_MANY_REQUESTS, "the queue is full; try again later\n");
        return;
    }
    status_page *page = g_new0(status_page, 1);
    page->work = (om_work){.run = draw_status, .done = send_status};
    page->service = service;
    page->request = request;
    page->model = om_model_hold(om_placer_model(service->placer));
    page->texts = g_string_chunk_new(4096);
    int minutes = (int)((om_clock_seconds() - service->started_seconds) / 60);
    g_autofree char *uptime =
        g_strdup_printf("%d d %d h %d min", minutes / 1440, minutes / 60 % 24, minutes % 60);
    page->now = (standing){om_placer_get_totals(service->placer),
                           g_string_chunk_insert(page->texts, uptime), service->observations,
                           om_metrics_call_count(service->metrics)};
    page->job_count = om_placer_get_jobs(service->placer, page->jobs, MOST_SHOWN_JOBS);
    for (om_job_standing *job = page->jobs; job < page->jobs + page->job_count; job++) {
        job->job = g_string_chunk_insert(page->texts, job->job);
        job->app = job->app ? g_string_chunk_insert(page->texts, job->app) : NULL;
    }
    service->queued[OM_READERS]++;
    om_workers_submit(service->pools[OM_READERS], &page->work);
}

const om_route om_service_routes[] = {
    {"/", false, serve_status},
    {"/metrics", false, serve_metrics},
    {"/healthz", true, serve_health},
    {0},
};
