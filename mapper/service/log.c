#include "service/log.h"

#include "base/error.h"

enum {
    WARNINGS_PER_SECOND = 10
};

G_GNUC_PRINTF(3, 0)
static void write_line(const om_log *log, const char *level, const char *format, va_list arguments)
{
    if (!log->stream)
        return;
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    om_error one_line;
    om_fail(&one_line, OM_OK, "%s", text);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    fprintf(log->stream, "%s %s %s\n", time, level, one_line.message);
}

void om_log_info(om_log *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(log, "info", format, arguments);
    va_end(arguments);
}

void om_log_catch_up(om_log *log)
{
    gint64 second = g_get_monotonic_time() / G_USEC_PER_SEC;
    if (second == log->second)
        return;
    if (log->dropped > 0)
        om_log_info(log, "%d more warnings were left out", log->dropped);
    log->second = second;
    log->warnings = log->dropped = 0;
}

void om_log_warning(om_log *log, const char *format, ...)
{
    om_log_catch_up(log);
    if (log->warnings++ >= WARNINGS_PER_SECOND) {
        log->dropped++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    write_line(log, "warning", format, arguments);
    va_end(arguments);
}
