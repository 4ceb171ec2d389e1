/* Predicting the cells that nobody measured, and saying how well that works. */
#ifndef OPPMAP_PREDICT_H
#define OPPMAP_PREDICT_H

#include <oppmap/input.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OM_UNKNOWN, /* there is too little data to say; the numbers are NaN */
    OM_MEASURED,
    OM_PREDICTED,
} om_origin;

/* A measurement should fall from `low` to `high` 9 times in 10. They equal a measured value. */
typedef struct {
    double value, low, high;
    om_origin source;
} om_estimate;

typedef struct {
    const char *app, *machine;
    int mhz;               /* 0 for the type's top clock */
    const char *corunners; /* joined by '&'; empty or NULL if alone */
} om_query;

typedef struct {
    om_query query;
    om_estimate rate;  /* per second, in the app's own unit; 0 if plans take it as unable to run */
    om_estimate watts; /* of the whole node; unknown unless the app runs alone */
} om_answered_query;

typedef struct {
    const om_answered_query *rows; /* in the order of the queries */
    int row_count;
    int measured, predicted, unknown; /* rates */
    const char *const *warnings;      /* of names that the profiles lack; ends with NULL */
} om_prediction;

typedef struct {
    uint64_t seed; /* for the cells that om_predict_validate hides */

    /* Polled on the calling thread; true makes the call fail. May be NULL. */
    bool (*cancelled)(void *context);
    void *context;
} om_predict_settings;

/* These need only profiles. `settings` may be NULL. Each returns NULL and fills `error` on failure,
 * and makes its own fit, so ask many queries at once. The result keeps its own copy of them. */
om_prediction *om_predict(const om_input *input, const om_query *queries, int count,
                          const om_predict_settings *settings, om_error *error);

/* For a table with the columns app, machine and, if wanted, mhz and corunners. */
om_prediction *om_predict_file(const om_input *input, const char *path,
                               const om_predict_settings *settings, om_error *error);

/* Takes NULL. */
void om_prediction_free(om_prediction *prediction);

/* How well one kind of hidden cell was predicted. Errors are shares of the measured rate or watts,
 * over the cells that were given a value; they are NaN if there are none. */
typedef struct {
    const char *kind; /* "solo", "pair", "mix" (of three or more) or "watts" */
    int cells;        /* that were hidden, and can run */
    int unknown;      /* of those, with too little data left */
    int kept_apart;   /* of those, taken as unable to run */
    double mean_error, median_error;
    double coverage;     /* the share that lay within their interval */
    double median_width; /* from the value up to the high end, as a share of the value */
    int zeros;           /* that were hidden, and cannot run */
    int missed_zeros;    /* of those, given a rate all the same */
} om_validation_row;

typedef struct {
    om_validation_row rows[4]; /* of the kinds that the profiles have */
    int row_count;
    int rounds; /* each hides another tenth of the cells */
} om_validation;

bool om_predict_validate(const om_input *input, const om_predict_settings *settings,
                         om_validation *validation, om_error *error);

/* In the order of the enum, then NULL. */
extern const char *const om_origin_names[];

#endif
