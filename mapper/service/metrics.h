/* What the service counts, in Prometheus's text format. */
#ifndef OM_SERVICE_METRICS_H
#define OM_SERVICE_METRICS_H

#include "service/state.h"

/* Release it with g_free. */
om_metrics *om_metrics_new(void);

void om_metrics_count_call(om_metrics *metrics, int method, om_rpc_code code, double seconds);
double om_metrics_call_count(const om_metrics *metrics);

/* The caller frees it. */
GString *om_metrics_print(const om_service *service);

#endif
