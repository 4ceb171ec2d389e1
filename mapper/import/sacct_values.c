#include "import/sacct_values.h"

#include <math.h>

#include "import/import.h"

enum {
    MOST_BYTES = 40
};

double om_sacct_seconds(const char *text)
{
    char copy[MOST_BYTES];
    if (!text || g_strlcpy(copy, text, sizeof copy) >= sizeof copy)
        return NAN;
    char *dash = strchr(copy, '-');
    char *part = dash ? dash + 1 : copy;
    if (dash)
        *dash = '\0';
    double seconds = 0;
    int colons = 0;
    for (char *colon; (colon = strchr(part, ':')); part = colon + 1, colons++) {
        *colon = '\0';
        seconds = 60 * (seconds + om_import_number(part));
    }
    /* A mark in plain seconds groups thousands, and a short last part was cut off. */
    if (colons > 2 || (dash && colons < 2) || (colons ? strlen(part) < 2 : !!strpbrk(part, ".,")))
        return NAN;
    return seconds + om_import_number(part) + (dash ? 86400 * om_import_number(copy) : 0);
}

double om_sacct_scaled(const char *text, double step)
{
    static const char prefixes[] = "KMGTP";
    char copy[MOST_BYTES];
    if (!text || !*text || g_strlcpy(copy, text, sizeof copy) >= sizeof copy)
        return NAN;
    char *last = copy + strlen(copy) - 1;
    const char *prefix = strchr(prefixes, *last);
    const char *mark = strpbrk(copy, ".,");
    if (!prefix)
        return mark && strlen(mark) == strlen(",000") ? NAN : om_import_number(copy);
    *last = '\0';
    return om_import_number(copy) * pow(step, (double)(prefix - prefixes + 1));
}

/* Slurm keeps kHz, and its versions print 2 GHz as 2000000, 2M or 2G. Only one reading is a clock.
 */
double om_sacct_mhz(const char *text)
{
    double mhz = om_sacct_scaled(text, 1000);
    while (isfinite(mhz) && mhz >= 10000)
        mhz /= 1000;
    return mhz >= 100 && isfinite(mhz) ? round(mhz) : NAN;
}

double om_sacct_unix_seconds(const char *text, GTimeZone *zone)
{
    if (!text)
        return NAN;
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, zone);
    return time ? (double)g_date_time_to_unix(time) : om_sacct_scaled(text, NAN);
}
