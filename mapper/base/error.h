/* Filling in an om_error. The om_fail functions return false, so that a caller can return their
 * result. */
#ifndef OM_BASE_ERROR_H
#define OM_BASE_ERROR_H

#include <glib.h>
#include <oppmap/error.h>
#include <stdbool.h>

/* A place in a table. The column is left out of messages when it is NULL, the line when 0. */
typedef struct {
    const char *path;
    int line;
    int column_number;
    const char *column;
} om_location;

bool om_fail(om_error *error, om_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool om_fail_at(om_error *error, om_location at, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds a message of the same form to a list that frees its texts. */
void om_warn_at(GPtrArray *warnings, om_location at, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
