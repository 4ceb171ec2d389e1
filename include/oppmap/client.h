/* Planning and ranking with the profiles of a running `oppmap serve`, and adding to them. */
#ifndef OPPMAP_CLIENT_H
#define OPPMAP_CLIENT_H

#include <oppmap/access.h>
#include <oppmap/plan.h>
#include <oppmap/rank.h>
#include <oppmap/rows.h>

/* Use it from one thread at a time. Its calls block, and its results outlive it. */
typedef struct om_client om_client;

/* `address` is HOST:PORT, and `access` may be NULL. It connects at the first call, with TLS unless
 * the host is loopback and `access` names no certificate or authority. */
om_client *om_client_new(const char *address, const om_access *access, om_error *error);

/* Takes NULL. */
void om_client_free(om_client *client);

typedef struct {
    /* Read here, and sent. The service's own machine types, nodes and jobs stand in for those that
     * are not given; a folder must have nodes and jobs. The profiles are always the service's. */
    om_files files;
    bool from_running;   /* re-plans from the tasks that the service knows to be running */
    bool includes_tasks; /* without this, om_plan_get_task gives tasks with no job */
} om_client_plan_request;

/* As om_plan_solve, but `cancelled` is not called. */
om_plan *om_client_plan(om_client *client, const om_client_plan_request *request,
                        const om_plan_settings *settings, om_error *error);

typedef struct {
    om_files files; /* only its machine types are used, if it has any */
    bool includes_heat_maps;
    bool predicts;
} om_client_rank_request;

/* As om_rank_compute, or om_rank_predict. */
om_rank *om_client_rank(om_client *client, const om_client_rank_request *request, om_error *error);

/* Stores observations, in as many batches as the request limit needs. Their ids follow from the
 * rows, so the same rows count once however often they are sent. `stored` is added to, also on
 * failure: earlier batches then stay, and calling again sends the rest. */
bool om_client_ingest(om_client *client, const om_profile_row *rows, int count, om_stored *stored,
                      om_error *error);

/* Visits the stored observations of a machine type, or of all if it is NULL. A row lasts for its
 * visit. */
bool om_client_export(om_client *client, const char *machine,
                      void (*visit)(const om_profile_row *row, void *context), void *context,
                      om_error *error);

/* Adds the types that the service lacks. Those that it has keep their clocks and watts. */
bool om_client_add_machines(om_client *client, const om_machine_row *rows, int count,
                            om_stored *stored, om_error *error);

/* Adds or replaces nodes, in several reports if there are many. `stored` counts rows, as above. */
bool om_client_report_nodes(om_client *client, const om_node_row *rows, int count,
                            om_stored *stored, om_error *error);

/* What was doubtful in the last call's tables, as a list that ends with NULL. */
const char *const *om_client_warnings(const om_client *client);

#endif
