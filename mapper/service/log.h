/* The service's log: a line for each event, with its time and level. */
#ifndef OM_SERVICE_LOG_H
#define OM_SERVICE_LOG_H

#include <glib.h>
#include <stdio.h>

typedef struct {
    FILE *stream; /* NULL for no log */
    gint64 second;
    int warnings, dropped; /* in that second */
} om_log;

void om_log_info(om_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Callers can cause these at will, so only a few a second are written, and the rest are counted. */
void om_log_warning(om_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says how many were left out, once their second is over. */
void om_log_catch_up(om_log *log);

#endif
