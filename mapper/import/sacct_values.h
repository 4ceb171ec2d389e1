/* The values in sacct's fields. Each is NaN if its text, which may be NULL, is anything else. */
#ifndef OM_IMPORT_SACCT_VALUES_H
#define OM_IMPORT_SACCT_VALUES_H

#include <glib.h>

/* [days-][hours:]minutes:seconds, or seconds alone. */
double om_sacct_seconds(const char *text);

/* With a prefix such as K or M, each `step` times the last. */
double om_sacct_scaled(const char *text, double step);

/* A clock that was asked for. 0, and words such as High, name none. */
double om_sacct_mhz(const char *text);

/* ISO 8601, or seconds since 1970. */
double om_sacct_unix_seconds(const char *text, GTimeZone *zone);

#endif
