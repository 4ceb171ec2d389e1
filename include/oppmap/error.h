/* How calls report failure. No call ends the process because of its input. */
#ifndef OPPMAP_ERROR_H
#define OPPMAP_ERROR_H

typedef enum {
    OM_OK,
    OM_ERROR_INPUT,        /* a table is wrong, or lacks what the settings need */
    OM_ERROR_SETTINGS,     /* a setting is out of range */
    OM_ERROR_SYSTEM,       /* a file could not be read or written */
    OM_ERROR_INTERNAL,     /* a fault in oppmap, such as a plan that failed its own check */
    OM_ERROR_UNKNOWN_NAME, /* a node or job has not been reported */
    OM_ERROR_CONFLICT,     /* a batch's id is taken by another batch */
    OM_ERROR_LIMIT,        /* a message is too large, or a queue or the disk is full */
} om_error_code;

/* Owned by the caller, and written only when a call fails. */
typedef struct {
    om_error_code code;
    char message[1024]; /* one line of UTF-8; names file, line and column where there is one */
} om_error;

#endif
