#include "service/pricing.h"

/* After each run comes a rest this many times as long, so that a busy cluster keeps a tenth of a
 * core busy, and no more. */
static const double REST_FACTOR = 9;
static const double LEAST_REST_SECONDS = 0.02;
static const double SOLVE_SECONDS = 2;

/* Work that is done again whenever it is stale, but one run at a time. */
typedef struct {
    om_work work;
    om_pricing *pricing;
    bool is_running;
    double started_seconds, due_seconds;
} chore;

struct om_pricing {
    om_service *service;
    om_pricing_record record;
    chore solving, modelling;
    om_quotes *quotes;
    bool wants_model;
    bool is_overtaken; /* the model that is being built lacks something that the placer must have */
    om_model *model;
    om_error error;
};

static void begin(chore *task, om_pool pool, double now)
{
    task->is_running = true;
    task->started_seconds = now;
    om_workers_submit(task->pricing->service->pools[pool], &task->work);
}

/* Returns how long it took. */
static double rest(chore *task)
{
    double now = om_clock_seconds();
    double seconds = now - task->started_seconds;
    task->is_running = false;
    task->due_seconds = now + MAX(REST_FACTOR * seconds, LEAST_REST_SECONDS);
    return seconds;
}

static bool is_hurried(void *service)
{
    return ((om_service *)service)->is_hurried;
}

static void solve(om_work *work)
{
    om_pricing *pricing = ((chore *)work)->pricing;
    om_quotes_solve(pricing->quotes, (om_deadline){.at_seconds = om_clock_seconds() + SOLVE_SECONDS,
                                                   .cancelled = is_hurried,
                                                   .context = pricing->service});
}

static void take_quotes(om_work *work)
{
    om_pricing *pricing = ((chore *)work)->pricing;
    om_placer_take_quotes(pricing->service->placer, g_steal_pointer(&pricing->quotes));
    pricing->record.solves++;
    pricing->record.last_seconds = rest(&pricing->solving);
}

static void build_model(om_work *work)
{
    om_pricing *pricing = ((chore *)work)->pricing;
    om_service *service = pricing->service;
    om_deadline deadline = {.at_seconds = INFINITY, .cancelled = is_hurried, .context = service};
    om_input *input = om_store_input(service->store, (om_sources){0}, &pricing->error);
    if (input)
        pricing->model =
            om_model_predict(input, &service->settings.placer.goal, &deadline, &pricing->error);
}

static void take_model(om_work *work)
{
    om_pricing *pricing = ((chore *)work)->pricing;
    g_autoptr(om_model) model = g_steal_pointer(&pricing->model);
    if (model && !pricing->is_overtaken)
        om_placer_set_model(pricing->service->placer, model);
    if (!model && !pricing->service->is_hurried)
        om_log_warning(&pricing->service->log, "the newest observations are not in use: %s",
                       pricing->error.message);
    rest(&pricing->modelling);
}

om_pricing *om_pricing_new(om_service *service)
{
    om_pricing *pricing = g_new(om_pricing, 1);
    *pricing =
        (om_pricing){.service = service,
                     .record.last_seconds = NAN,
                     .solving = {{.run = solve, .done = take_quotes}, .pricing = pricing},
                     .modelling = {{.run = build_model, .done = take_model}, .pricing = pricing}};
    return pricing;
}

void om_pricing_poll(om_pricing *pricing)
{
    double now = om_clock_seconds();
    if (!pricing->solving.is_running && now >= pricing->solving.due_seconds &&
        (pricing->quotes = om_placer_request_quotes(pricing->service->placer)))
        begin(&pricing->solving, OM_PRICERS, now);
    if (!pricing->modelling.is_running && now >= pricing->modelling.due_seconds &&
        pricing->wants_model) {
        pricing->wants_model = pricing->is_overtaken = false;
        begin(&pricing->modelling, OM_MODELLERS, now);
    }
}

void om_pricing_follow(om_pricing *pricing, om_store_outcome *outcome)
{
    om_placer *placer = pricing->service->placer;
    g_autoptr(om_model) model = g_steal_pointer(&outcome->model);
    pricing->service->observations += outcome->added - outcome->deleted;
    pricing->is_overtaken |= outcome->is_novel;
    /* A few more rates are not worth doing without predictions until the next fit. */
    bool takes = model && (outcome->is_novel || !om_placer_model(placer)->rates->has_predictions);
    if (takes)
        om_placer_set_model(placer, model);
    if (model || outcome->added > 0)
        pricing->wants_model = !takes || pricing->modelling.is_running ||
                               (!pricing->service->settings.placer.goal.measured_only &&
                                om_model_can_be_predicted(model));
}

om_pricing_record om_pricing_get_record(const om_pricing *pricing)
{
    om_pricing_record record = pricing->record;
    record.is_solving = pricing->solving.is_running || pricing->modelling.is_running;
    record.is_stale = record.is_solving || pricing->wants_model ||
                      om_placer_wants_quotes(pricing->service->placer);
    return record;
}
