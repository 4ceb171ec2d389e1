/* Scoring any placement, whoever made it. */
#ifndef OPPMAP_CHECK_H
#define OPPMAP_CHECK_H

#include <oppmap/plan.h>

typedef struct {
    const char *rule;  /* the column or setting that it breaks, such as "memory_gb" */
    const char *nodes; /* a host list; NULL if it is not about particular nodes */
    const char *job;   /* NULL if it is not about one job */
    const char *text;
} om_violation;

/* Reads a placement in the form of `plan --format csv`, and scores it as a plan whose status is
 * valid or invalid and which has no bound. Of the settings it uses the objective, the power cap and
 * power_down and, if the input has a current placement, max_moves. Returns NULL and fills `error`
 * if the file cannot be read, or the cap needs watts that are unknown. */
om_plan *om_plan_check(const om_input *input, const char *path, const om_plan_settings *settings,
                       om_error *error);

/* Every broken rule. A plan from om_plan_solve has none. */
const om_violation *om_plan_violations(const om_plan *plan, int *count);

#endif
