/* Phrases that several layers put together. */
#ifndef OM_BASE_WORDS_H
#define OM_BASE_WORDS_H

#include <glib.h>

/* Adds tasks to a mix such as "2×web + db". */
static inline void om_words_add_tasks(GString *mix, const char *name, int tasks)
{
    if (tasks == 0)
        return;
    g_string_append(mix, mix->len > 0 ? " + " : "");
    if (tasks > 1)
        g_string_append_printf(mix, "%d×", tasks);
    g_string_append(mix, name);
}

#endif
