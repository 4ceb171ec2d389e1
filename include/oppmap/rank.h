/* Which apps are sensitive to where they run: the opportunity factor. */
#ifndef OPPMAP_RANK_H
#define OPPMAP_RANK_H

#include <oppmap/predict.h>

/* A machine type at its top clock, beside some co-runners. */
typedef struct {
    const char *machine;   /* NULL if the app has no such setting that it can run in */
    const char *corunners; /* joined by '&'; empty if alone */
    double rate;           /* per second, in the app's own unit */
    bool is_predicted;
} om_rank_setting;

typedef struct {
    const char *app;
    double speedup_factor;     /* (best rate - worst rate) / worst rate */
    double opportunity_factor; /* its share of all apps' speedup factors */
    /* How the log of best / worst divides. The machine's part is the spread between machine types
     * when each is given its best co-runners. They sum to 1, or are 0 if the app is insensitive. */
    double machine_share, corunner_share;
    om_rank_setting best, worst;
    int cells;           /* settings that it was measured in and can run in */
    int cannot_run;      /* settings that are left out because it cannot */
    int predicted_cells; /* that count as well as `cells` */
} om_rank_app;

typedef struct {
    const om_rank_app *apps; /* the most sensitive first */
    int app_count;
    int machine_count;
} om_rank;

/* From measured cells alone. */
om_rank *om_rank_compute(const om_input *input);

/* Takes in predicted solo and pair cells too. `settings` may be NULL. Returns NULL and fills
 * `error` on failure. */
om_rank *om_rank_predict(const om_input *input, const om_predict_settings *settings,
                         om_error *error);

/* How apps slow each other on one machine type at its top clock. */
typedef struct {
    const char *machine;
    const om_rank_app *apps;
    int app_count;
    /* At [row x app_count + column], the share of its solo rate that the row's app loses beside the
     * column's: INFINITY if it cannot run, and NaN if that was not measured. */
    const float *losses;
} om_heat_map;

/* Fills a map of the first 200 ranked apps, which lasts until the next. `machine` is below
 * rank->machine_count. False if it has no pair of those apps. */
bool om_rank_heat_map(om_rank *rank, int machine, om_heat_map *map);

/* Takes NULL. */
void om_rank_free(om_rank *rank);

#endif
