/* Slurm host lists, such as r[1-2]n[08-10,15],login. */
#ifndef OM_BASE_HOSTLIST_H
#define OM_BASE_HOSTLIST_H

#include <glib.h>
#include <stdbool.h>

/* Returns false to stop the expansion. */
typedef bool om_host_fn(const char *name, void *context);

/* Counts the names without listing them. Returns NULL, or what is wrong with the list. */
const char *om_hostlist_count(const char *list, double *count);

/* Visits each name of a list that om_hostlist_count accepted. False if it was stopped. */
bool om_hostlist_expand(const char *list, om_host_fn *visit, void *context);

/* Writes names, in the order given, as a short list that expands to the same names. */
typedef struct {
    GString *text;
    GString *stem; /* of the names in the open bracket */
    size_t opened; /* where their numbers start in `text` */
    int names;     /* how many there are; 0 if no bracket is open */
    int width;     /* of the open range */
    gint64 first, last;
} om_hostlist_writer;

om_hostlist_writer om_hostlist_writer_new(void);
void om_hostlist_writer_add(om_hostlist_writer *writer, const char *name);

/* Frees the writer. The caller frees the text. */
char *om_hostlist_writer_finish(om_hostlist_writer *writer);

#endif
