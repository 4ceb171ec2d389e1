/* Reading the four tables that describe a cluster, its work and its profiles. */
#ifndef OPPMAP_INPUT_H
#define OPPMAP_INPUT_H

#include <oppmap/error.h>

/* A table that is NULL is looked for in `folder`, as NAME.csv or NAME.csv.gz. */
typedef struct {
    const char *folder;
    const char *machines;
    const char *profiles;
    const char *nodes;
    const char *jobs;
    const char *current; /* the placement that runs now, to re-plan from; not looked for if NULL */
} om_files;

/* Never changes once read, so threads may share one. It must outlive the results made from it. */
typedef struct om_input om_input;

/* Reads all four tables. Returns NULL and fills `error` on failure. */
om_input *om_input_read(const om_files *files, om_error *error);

/* Reads the profiles, and the machine types if there are any: enough to rank, not to plan. */
om_input *om_input_read_profiles(const om_files *files, om_error *error);

/* What was doubtful in the tables but not wrong, as a list that ends with NULL. */
const char *const *om_input_warnings(const om_input *input);

/* Takes NULL. */
void om_input_free(om_input *input);

#endif
