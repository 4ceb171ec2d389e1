/* Filling in an om_error. The om_fail functions return false, so that a caller can return their
 * result. */
#ifndef OM_BASE_ERROR_H
#define OM_BASE_ERROR_H

#include <glib.h>
#include <oppmap/error.h>
#include <stdbool.h>

/* A place in a table. The column is left out of messages when it is NULL, the line when 0. Lines
 * below 0 count the rows of a database. A path such as "jobs[]" is a list in a message, whose line
 * 4 reads as jobs[3], and one such as "job." is a single message. */
typedef struct {
    const char *path;
    int line;
    int column_number;
    const char *column;
} om_location;

bool om_fail(om_error *error, om_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool om_fail_at(om_error *error, om_location at, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For messages that point to a second row: "line 4", "jobs[3]" or "stored row 12". */
typedef struct {
    char text[64];
} om_row_name;

om_row_name om_name_row(const char *path, int line);

/* Adds a message of the same form to a list that frees its texts. */
void om_warn_at(GPtrArray *warnings, om_location at, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
