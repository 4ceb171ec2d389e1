#include "support.h"

#include <glib/gstdio.h>

void assert_near_at(double a, double b, double tolerance, const char *file, int line)
{
    if (!(fabs(a - b) <= tolerance))
        fail_msg("%s:%d: %.15g is not %.15g", file, line, a, b);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        fail_msg("%s:%d: \"%s\" does not hold \"%s\"", file, line, text, part);
}

char *write_file(const char *text)
{
    char *path = NULL;
    assert_true(g_close(g_file_open_tmp("oppmap-XXXXXX.csv", &path, NULL), NULL));
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

void remove_file(char *path)
{
    g_unlink(path);
    g_free(path);
}

om_input *read_tables(const char *machines, const char *profiles, const char *nodes,
                      const char *jobs)
{
    char *paths[] = {write_file(machines), write_file(profiles), write_file(nodes),
                     write_file(jobs)};
    om_error error;
    om_input *input =
        om_input_read(&(om_files){NULL, paths[0], paths[1], paths[2], paths[3], NULL}, &error);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        remove_file(paths[i]);
    if (!input)
        fail_msg("%s", error.message);
    return input;
}
