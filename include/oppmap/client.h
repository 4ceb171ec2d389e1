/* Planning and ranking with the profiles of a running `oppmap serve`. */
#ifndef OPPMAP_CLIENT_H
#define OPPMAP_CLIENT_H

#include <oppmap/access.h>
#include <oppmap/plan.h>
#include <oppmap/rank.h>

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

/* As om_rank_compute. `files` may be NULL; only its machine types are used. */
om_rank *om_client_rank(om_client *client, const om_files *files, bool includes_heat_maps,
                        om_error *error);

/* What was doubtful in the last call's tables, as a list that ends with NULL. */
const char *const *om_client_warnings(const om_client *client);

#endif
