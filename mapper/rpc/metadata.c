/* Reads and writes content types, timeouts and percent-encoded messages. */
#include "rpc/metadata.h"

#include <glib.h>
#include <math.h>

#include "rpc/limits.h"

enum {
    MOST_TIMEOUT_DIGITS = 8,
    MOST_TIMEOUT_COUNT = 99999999,
};

static const struct {
    char letter;
    double seconds;
} units[] = {{'n', 1e-9}, {'u', 1e-6}, {'m', 1e-3}, {'S', 1}, {'M', 60}, {'H', 3600}};

bool om_metadata_is_grpc(const char *content_type)
{
    if (!g_str_has_prefix(content_type, OM_METADATA_CONTENT_TYPE))
        return false;
    const char *rest = content_type + strlen(OM_METADATA_CONTENT_TYPE);
    if (g_str_has_prefix(rest, "+proto"))
        rest += strlen("+proto");
    return !*rest || *rest == ';';
}

bool om_metadata_read_timeout(const char *text, double *seconds)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > MOST_TIMEOUT_DIGITS)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (text[digits] == units[i].letter && !text[digits + 1]) {
            *seconds = (double)g_ascii_strtoull(text, NULL, 10) * units[i].seconds;
            return true;
        }
    return false;
}

om_timeout_text om_metadata_write_timeout(double seconds)
{
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(units) && seconds / units[i].seconds > MOST_TIMEOUT_COUNT)
        i++;
    double count = fmin(fmax(ceil(seconds / units[i].seconds), 1), MOST_TIMEOUT_COUNT);
    om_timeout_text timeout;
    g_snprintf(timeout.text, sizeof timeout.text, "%d%c", (int)count, units[i].letter);
    return timeout;
}

char *om_metadata_encode_message(const char *message)
{
    const size_t widest = strlen("%F0%9F%98%80");
    GString *encoded = g_string_new(NULL);
    for (const unsigned char *c = (const unsigned char *)message; *c; c++) {
        bool continues_character = (*c & 0xc0) == 0x80;
        if (encoded->len + (continues_character ? strlen("%80") : widest) >
            OM_RPC_MOST_STATUS_BYTES)
            break;
        /* HTTP/2 forbids a space at either end of a value. */
        bool is_outer_space = *c == ' ' && (encoded->len == 0 || !c[1] ||
                                            encoded->len + widest >= OM_RPC_MOST_STATUS_BYTES);
        if (g_ascii_isprint(*c) && *c != '%' && !is_outer_space)
            g_string_append_c(encoded, (char)*c);
        else
            g_string_append_printf(encoded, "%%%02X", *c);
    }
    return g_string_free(encoded, FALSE);
}

char *om_metadata_decode_message(const char *encoded)
{
    /* The protocol forbids dropping a message that is badly encoded. */
    char *message = g_uri_unescape_string(encoded, NULL);
    return message ? message : g_strdup(encoded);
}
