#include "import/sacct_values.h"

#include <math.h>

#include "base/number.h"
#include "import/import.h"

enum {
    MOST_BYTES = 40
};

/* As a spreadsheet may have saved it. sacct prints no three decimals, so 6,000 is thousands. */
static double read_plain(const char *text)
{
    om_number number;
    if (!g_ascii_isdigit(*text) || !om_number_parse(text, &number) || !isfinite(number.value))
        return NAN;
    return number.doubt ? round(number.value * 1000) : number.value;
}

double om_sacct_seconds(const char *text)
{
    char copy[MOST_BYTES];
    if (!text || g_strlcpy(copy, text, sizeof copy) >= sizeof copy)
        return NAN;
    if (!strchr(copy, ':'))
        return read_plain(copy);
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
    /* A short last part was cut off. */
    if (colons > 2 || (dash && colons < 2) || strlen(part) < 2)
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
    if (!prefix)
        return read_plain(copy);
    *last = '\0';
    return om_import_number(copy) * pow(step, (double)(prefix - prefixes + 1));
}

/* Slurm keeps kHz, and its versions print 2 GHz as 2000000, 2M or 2G. Only one reading is a
 * clock. */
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
    double seconds = time ? (double)g_date_time_to_unix(time) : read_plain(text);
    /* A smaller number is a spreadsheet's count of days. */
    return seconds > 1e8 ? seconds : NAN;
}
