/* Reading other tools' files as observations or as nodes. */
#ifndef OM_IMPORT_IMPORT_H
#define OM_IMPORT_IMPORT_H

#include "import/inventory.h"
#include "profile/observation.h"

typedef enum {
    OM_IMPORT_USUAL_UNIT,
    OM_IMPORT_IPS,
    OM_IMPORT_RATE,
    OM_IMPORT_SECONDS
} om_import_unit;

/* What files lack, or what is to stand in place of what they say. Texts may be NULL. */
typedef struct {
    const char *app, *machine;
    const char *corunners; /* joined by '&' */
    int mhz;               /* -1 for the file's, and 0 for none */
    om_import_unit unit;
    double seconds;      /* that each perf run took; NaN if not given */
    int cpus;            /* that turbostat's summary covers; -1 if not given */
    const char *columns; /* of sacct output that has no header */
    bool splits_sizes;   /* of sacct's jobs, into an app each */
    /* Lists, joined by ','. */
    const char *machine_labels, *rack_labels, *kept_labels, *tolerated;
    bool lists_all; /* of the rejected rows, and not only the first few */
} om_import_settings;

/* One run over some files. */
typedef struct om_import om_import;

typedef struct {
    const char *name;
    bool gives_nodes;
    const char *options; /* those that mean something for it, each between spaces */
    void (*read)(om_import *import);
} om_import_kind;

struct om_import {
    const om_import_kind *kind;
    om_import_settings settings;
    om_observation_sink sink;
    om_inventory inventory;

    int taken, rejected;
    GPtrArray *rejections, *notes; /* located texts */

    const char *path; /* of the file in hand */
    om_error *error;
    bool failed;
    GStrv corunners;
    om_keys noted;       /* the notes that were given */
    char *first_name;    /* that the files have for what --app names */
    om_keys sized_cells; /* the pairs of app and machine type that sacct's jobs had, in any file */
    om_keys sizes;
    om_ints cell_sizes; /* of each pair's first job */
};

om_import_settings om_import_default_settings(void);

/* Fails with OM_ERROR_SETTINGS. Clear the import whether or not it does. The settings' texts and
 * `error` must outlive it. Set `sink` before reading a kind that gives observations. */
bool om_import_init(om_import *import, const char *kind, const om_import_settings *settings,
                    om_error *error);
void om_import_clear(om_import *import);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_import, om_import_clear)

/* False if the file cannot be read or is ambiguous. A bad row is only rejected. */
bool om_import_read(om_import *import, const char *path);

/* For the kinds. Line 0 is the whole file. */

void om_import_perf(om_import *import);
void om_import_turbostat(om_import *import);
void om_import_sacct(om_import *import);
void om_import_matrix(om_import *import);
void om_import_slurm(om_import *import);
void om_import_kubernetes(om_import *import);

/* Calls `take` for each line of the file in hand, until the import fails. */
void om_import_each_line(om_import *import, void (*take)(void *context, char *text, int line),
                         void *context);

/* Each returns false. Only the first failure is kept. */
bool om_import_fail(om_import *import, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool om_import_reject(om_import *import, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A remark with the same format is made once in an import. */
void om_import_note(om_import *import, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* With nothing known but its line. */
om_observation om_import_new_row(int line);

/* Applies the settings, and hands the row to the sink unless it has to be rejected. */
void om_import_emit(om_import *import, om_observation row);

/* For a result of division, whose further digits would be noise. */
double om_import_rounded(double number);

/* NaN unless all of `text` is a finite number of 0 or more, with no grouping, and a point or a
 * comma as its decimal mark. */
double om_import_number(const char *text);

#endif
