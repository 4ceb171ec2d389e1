/* Which measurements would improve the plan most. */
#ifndef OPPMAP_SUGGEST_H
#define OPPMAP_SUGGEST_H

#include <oppmap/plan.h>
#include <oppmap/predict.h>

/* One run to make. That of a pair gives a row for each of its two apps. */
typedef struct {
    om_query query;
    om_estimate rate; /* as om_predict gives it now */
    double stake;     /* weight x speed that hangs on it: a standard deviation, summed over tasks */
    double plans;     /* the share of the trial plans that use it */
    const char *why;
} om_suggestion;

typedef struct {
    const om_suggestion *rows; /* the highest stake first; none if no plan rests on a doubt */
    int row_count;
    const char *const *notes; /* ends with NULL */
} om_suggestions;

/* Plans for several ways that the unknown cells may be, and lists up to `most` runs by how much of
 * those plans hangs on them. The plans share the time limit; settings->policy is not used. Returns
 * NULL and fills `error` on failure. */
om_suggestions *om_suggest(const om_input *input, const om_plan_settings *settings, int most,
                           om_error *error);

/* Takes NULL. */
void om_suggestions_free(om_suggestions *suggestions);

#endif
