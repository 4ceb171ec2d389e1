#include "service/metrics.h"

#include <unistd.h>

#include "service/calls.h"
#include "service/pricing.h"

static const double BUCKET_SECONDS[] = {1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, INFINITY};

enum {
    BUCKET_COUNT = G_N_ELEMENTS(BUCKET_SECONDS)
};

struct om_metrics {
    double calls;
    struct {
        double ended[OM_RPC_CODE_COUNT];
        double buckets[BUCKET_COUNT];
        double seconds;
    } methods[];
};

om_metrics *om_metrics_new(void)
{
    om_metrics *metrics = NULL;
    return g_malloc0(sizeof *metrics + om_calls_count() * sizeof *metrics->methods);
}

void om_metrics_count_call(om_metrics *metrics, int method, om_rpc_code code, double seconds)
{
    int bucket = 0;
    while (seconds > BUCKET_SECONDS[bucket])
        bucket++;
    metrics->calls++;
    metrics->methods[method].ended[code]++;
    metrics->methods[method].buckets[bucket]++;
    metrics->methods[method].seconds += seconds;
}

double om_metrics_call_count(const om_metrics *metrics)
{
    return metrics->calls;
}

static void describe(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_calls(GString *text, const om_metrics *metrics)
{
    describe(text, "oppmap_calls_total", "counter", "Calls that have ended, by status.");
    for (int m = 0; m < om_calls_count(); m++)
        for (om_rpc_code code = 0; code < OM_RPC_CODE_COUNT; code++)
            if (code == OM_RPC_OK || metrics->methods[m].ended[code] > 0)
                g_string_append_printf(text, "oppmap_calls_total{method=\"%s\",code=\"%s\"} %.0f\n",
                                       om_calls_name(m), om_rpc_code_name(code),
                                       metrics->methods[m].ended[code]);

    const char *name = "oppmap_call_duration_seconds";
    describe(text, name, "histogram", "From a call's headers to its last reply.");
    for (int m = 0; m < om_calls_count(); m++) {
        double count = 0;
        for (int b = 0; b < BUCKET_COUNT; b++) {
            char bound[G_ASCII_DTOSTR_BUF_SIZE] = "+Inf";
            if (b + 1 < BUCKET_COUNT)
                g_ascii_formatd(bound, sizeof bound, "%g", BUCKET_SECONDS[b]);
            g_string_append_printf(text, "%s_bucket{method=\"%s\",le=\"%s\"} %.0f\n", name,
                                   om_calls_name(m), bound,
                                   count += metrics->methods[m].buckets[b]);
        }
        g_string_append_printf(text, "%s_sum{method=\"%s\"} %.9g\n%s_count{method=\"%s\"} %.0f\n",
                               name, om_calls_name(m), metrics->methods[m].seconds, name,
                               om_calls_name(m), count);
    }
}

static double resident_bytes(void)
{
    g_autofree char *pages = NULL;
    const char *second =
        g_file_get_contents("/proc/self/statm", &pages, NULL, NULL) ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE) : NAN;
}

GString *om_metrics_print(const om_service *service)
{
    om_placer_totals totals = om_placer_get_totals(service->placer);
    om_pricing_record pricing = om_pricing_get_record(service->pricing);
    const struct {
        const char *name, *help;
        double value; /* NaN leaves it out */
    } series[] = {
        {"oppmap_nodes", "Nodes that are known.", totals.nodes},
        {"oppmap_nodes_up", "Nodes that take tasks.", totals.nodes_up},
        {"oppmap_nodes_silent", "Nodes that have passed the node timeout.", totals.nodes_silent},
        {"oppmap_slots", "Slots of the nodes that are up.", totals.slots},
        {"oppmap_slots_free", "Those that could take a task now.", totals.free_slots},
        {"oppmap_jobs", "Jobs that are known.", totals.jobs},
        {"oppmap_tasks_placed", "Tasks that run or have been handed out.", totals.placed_tasks},
        {"oppmap_tasks_waiting", "Tasks that wait for a node.", totals.waiting_tasks},
        {"oppmap_tasks_handed_out_total", "Tasks that were given a node.", totals.handed_out},
        {"oppmap_tasks_lapsed_total", "Those that no report showed within the lease.",
         totals.lapsed},
        {"oppmap_cluster_watts", "What the cluster draws by the model, under a power cap.",
         totals.watts},
        {"oppmap_observations", "Observations in the database.", service->observations},
        {"oppmap_model_predicted", "1 if online answers may rest on predictions.",
         om_placer_model(service->placer)->rates->has_predictions},
        {"oppmap_price_solves_total", "Background solves for prices.", pricing.solves},
        {"oppmap_price_solve_seconds", "How long the last of them took.", pricing.last_seconds},
        {"oppmap_prices_stale", "1 if a change waits for the next solve.", pricing.is_stale},
        {"oppmap_queued_plans", "Plan calls that wait or run.", service->queued[OM_SOLVERS]},
        {"oppmap_queued_writes", "Changes to the database that wait or run.",
         service->queued[OM_WRITERS]},
        {"oppmap_queued_reads", "Listings and rankings that wait or run.",
         service->queued[OM_READERS]},
        {"oppmap_connections", "Open gRPC connections.",
         om_server_connection_count(service->server)},
        {"process_resident_memory_bytes", "Resident memory.", resident_bytes()},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(series); i++) {
        if (isnan(series[i].value))
            continue;
        describe(text, series[i].name,
                 g_str_has_suffix(series[i].name, "_total") ? "counter" : "gauge", series[i].help);
        g_string_append_printf(text, "%s %.15g\n", series[i].name, series[i].value);
    }
    print_calls(text, service->metrics);
    return text;
}
