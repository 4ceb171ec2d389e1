/* Which setting is out of range, for callers that have names of their own for them. */
#ifndef OM_PLACE_SETTINGS_H
#define OM_PLACE_SETTINGS_H

#include <oppmap/plan.h>

/* Both are NULL if there is none. */
typedef struct {
    const char *member; /* of om_plan_settings */
    const char *text;
} om_setting_fault;

om_setting_fault om_plan_find_fault(const om_plan_settings *settings);

#endif
