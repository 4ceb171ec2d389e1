/* Reading the kernel's one-line files. */
#ifndef OM_HOST_SYSFS_H
#define OM_HOST_SYSFS_H

#include <glib.h>
#include <math.h>

/* NULL if it cannot be read. The caller frees it. */
static inline char *om_sysfs_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

/* NaN unless it holds a whole number of 0 or more. */
static inline double om_sysfs_number(const char *folder, const char *name)
{
    g_autofree char *text = om_sysfs_text(folder, name);
    guint64 number = 0;
    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &number, NULL)
               ? (double)number
               : NAN;
}

#endif
