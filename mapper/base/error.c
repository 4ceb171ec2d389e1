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

/* The length of a field's name; 0 if the path is a file's. */
static int field_name_length(const char *path)
{
    int length = path ? (int)strlen(path) : 0;
    if (length > 1 && path[length - 1] == '.' && g_ascii_isalpha(path[length - 2]))
        return length - 1;
    return length > 2 && g_str_has_suffix(path, "[]") ? length - 2 : 0;
}

om_row_name om_name_row(const char *path, int line)
{
    om_row_name name;
    int length = field_name_length(path);
    if (line < 0)
        g_snprintf(name.text, sizeof name.text, "stored row %d", -line);
    else if (length == 0)
        g_snprintf(name.text, sizeof name.text, "line %d", line);
    else if (path[length] == '.')
        g_snprintf(name.text, sizeof name.text, "%.*s", length, path);
    else
        g_snprintf(name.text, sizeof name.text, "%.*s[%d]", length, path, line - 1);
    return name;
}

G_GNUC_PRINTF(2, 0) static char *locate(om_location at, const char *format, va_list arguments)
{
    GString *text = g_string_new(at.path);
    int list = field_name_length(at.path);
    if (list > 0)
        g_string_truncate(text, at.line != 0 ? 0 : list);
    if (at.line != 0)
        g_string_append_printf(text, "%s%s", list ? "" : ", ", om_name_row(at.path, at.line).text);
    if (at.column && list > 0 && at.line >= 0)
        g_string_append_printf(text, ".%s", at.column);
    else if (at.column && at.column_number > 0 && at.line >= 0)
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
