#include "base/spelling.h"

#include <oppmap/limits.h>

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

int om_spelling_distance(const char *a, const char *b)
{
    int a_length = (int)strnlen(a, OM_MAX_NAME_BYTES);
    int b_length = (int)strnlen(b, OM_MAX_NAME_BYTES);
    int rows[3][OM_MAX_NAME_BYTES + 1] = {0};
    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i - 1) % 3];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            row[j] = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *om_spelling_nearest(const om_keys *names, const bool *eligible, const char *name)
{
    const char *nearest = NULL;
    int least = G_MAXINT;
    for (int id = 0; id < om_keys_count(names); id++) {
        if (eligible && !eligible[id])
            continue;
        int distance = om_spelling_distance(name, om_names_get(names, id));
        if (distance < least) {
            least = distance;
            nearest = om_names_get(names, id);
        }
    }
    return nearest;
}

char *om_spelling_hint(const om_keys *names, const bool *eligible, const char *name)
{
    const char *nearest = om_spelling_nearest(names, eligible, name);
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}
