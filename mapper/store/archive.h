/* Observations in memory, each as it came. Profiles are built from these and not from SQL, which is
 * many times slower to read. */
#ifndef OM_STORE_ARCHIVE_H
#define OM_STORE_ARCHIVE_H

#include "profile/input.h"

typedef struct {
    gint64 id; /* rises from one record to the next */
    gint64 unix_seconds;
    double value, watts, package_watts;
    int app, machine, corunners, batch; /* in the archive's keys */
    int mhz;
    om_observation_field unit;
} om_record;

typedef struct {
    char text[65]; /* SHA-256, in hexadecimal */
} om_digest;

typedef struct {
    int first_record;
    bool has_zero, has_company;
} om_archived_app;

/* Starts zeroed. */
typedef struct {
    OM_VECTOR(om_record) records;
    om_keys app_names, machine_names;
    OM_VECTOR(om_archived_app) apps;
    om_keys corunner_lists; /* names, each ended by a NUL */
    om_keys clocks;         /* pairs of a machine and its mhz */
    om_keys batch_ids;
    OM_VECTOR(om_digest) digests; /* of each batch */
    gint64 newest_unix_seconds;

    om_cluster machines;      /* the types that were reported, and nothing else */
    double half_life_seconds; /* of an observation's weight; 0 for no ageing */
} om_archive;

void om_archive_clear(om_archive *archive);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_archive, om_archive_clear)

/* Returns the batch's number. */
int om_archive_add_batch(om_archive *archive, const char *id, om_digest digest);
void om_archive_add(om_archive *archive, gint64 id, int batch, const om_observation *observation);

/* With no line, columns or weight. `corunners` needs room for OM_MAX_SLOTS. The texts last until
 * the archive changes. */
om_observation om_archive_get(const om_archive *archive, int index, const char **corunners);

/* The index of the first record whose id is `id` or more. */
int om_archive_seek(const om_archive *archive, gint64 id);

/* Whether `added` has a name, a clock or an app's first pair that the archive lacks, or a 0. */
bool om_archive_is_novel(const om_archive *archive, const om_archive *added);

/* Whether any of `added` could be at odds with a record other than the first of its app. */
bool om_archive_may_conflict(const om_archive *archive, const om_archive *added);

/* NULL or empty texts, and a time of 0, match anything. */
typedef struct {
    const char *app, *machine, *batch_id;
    gint64 before_unix_seconds;
} om_filter;

bool om_archive_matches(const om_archive *archive, const om_filter *filter, int index);

#endif
