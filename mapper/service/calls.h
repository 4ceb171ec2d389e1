/* The calls of oppmap.v1.Mapper. */
#ifndef OM_SERVICE_CALLS_H
#define OM_SERVICE_CALLS_H

#include <oppmap/limits.h>

#include "oppmap/v1/mapper.pb-c.h"
#include "service/errand.h"

/* Makes service->calls, to be released with g_free, and returns its methods. */
const om_method *om_calls_bind(om_service *service);

/* Such as "Assign". */
const char *om_calls_name(int method);
int om_calls_count(void);

/* Those that are answered at once. Each fills in the reply, from the service's arena, or
 * `error`. */
typedef bool om_answer_fn(om_service *service, const void *request, void *reply, om_error *error);
om_answer_fn om_answer_report_nodes, om_answer_report_jobs, om_answer_report_tasks,
    om_answer_assign, om_answer_place;

/* The first steps of the rest. */
om_errand_step om_step_ingest, om_step_delete, om_step_report_machines, om_step_list_profiles,
    om_step_export, om_step_plan, om_step_rank;

static inline bool om_check_id(const char *field, const char *id, om_error *error)
{
    return strlen(id) <= OM_MAX_NAME_BYTES ||
           om_fail(error, OM_ERROR_INPUT, "%s: this is longer than the limit of %d bytes", field,
                   OM_MAX_NAME_BYTES);
}

/* `filter` may be NULL. The result points into it. */
static inline om_filter om_filter_from_message(const Oppmap__V1__Filter *filter)
{
    return filter ? (om_filter){filter->app, filter->machine, filter->batch_id,
                                filter->before_unix_seconds}
                  : (om_filter){0};
}

/* It has no path if `file` is NULL. `name` stands in for a missing one. */
static inline om_source om_source_from_file(const Oppmap__V1__TableFile *file, const char *name)
{
    if (!file)
        return (om_source){0};
    return (om_source){.path = *file->name ? file->name : name,
                       .text = file->content.data ? (const char *)file->content.data : "",
                       .size = file->content.len};
}

#endif
