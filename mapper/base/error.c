#include "base/error.h"

bool om_fail(om_error *error, om_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);

    /* Messages quote users' cells, which must not drive a terminal or be cut mid-character. */
    g_autofree char *valid = g_utf8_make_valid(error->message, -1);
    const char *end = NULL;
    g_strlcpy(error->message, valid, sizeof error->message);
    g_utf8_validate(error->message, -1, &end);
    error->message[end - error->message] = '\0';
    for (char *c = error->message; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    error->code = code;
    return false;
}

G_GNUC_PRINTF(2, 0) static char *locate(om_location at, const char *format, va_list arguments)
{
    GString *text = g_string_new(at.path);
    if (at.line > 0)
        g_string_append_printf(text, ", line %d", at.line);
    if (at.column && at.column_number > 0)
        g_string_append_printf(text, ", column %d (%s)", at.column_number, at.column);
    else if (at.column)
        g_string_append_printf(text, ", column %s", at.column);
    g_string_append(text, ": ");
    g_string_append_vprintf(text, format, arguments);
    return g_string_free(text, FALSE);
}

bool om_fail_at(om_error *error, om_location at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = locate(at, format, arguments);
    va_end(arguments);
    return om_fail(error, OM_ERROR_INPUT, "%s", text);
}

void om_warn_at(GPtrArray *warnings, om_location at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(warnings, locate(at, format, arguments));
    va_end(arguments);
}
