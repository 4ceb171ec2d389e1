#include "profile/predict/pairs.h"

#include "profile/predict/thin.h"

enum {
    LEAST_CELLS = 12,
    LEAST_CELLS_OF_APP = 2, /* as the one that is slowed, or as the co-runner */
};

/* Of the square root of a share. */
static const double LEAST_ROOT = 0.1;
static const double MOST_ROOT = 10;

struct om_pairs {
    const om_profile *profile;
    om_deadline *deadline;
    int apps, cells;
    int *as_app, *as_other; /* how many cells each app has */
    double *best;           /* the log of the largest share that each has kept, and at least 0 */

    int *family;
    int quota;
    om_random random;
    om_readings readings;
    bool was_fitted;
    om_fit *fit;
};

typedef void visitor(om_pairs *pairs, int setting, int app, int other, double share);

/* Visits the pair cells that can run, and have a solo cell to be held against. */
static void visit_pairs(om_pairs *pairs, visitor *visit)
{
    const om_profile *profile = pairs->profile;
    for (int setting = 0; setting < profile->settings.count; setting++) {
        for (int app = 0; app < pairs->apps; app++) {
            om_cell_span cells = om_profile_cells(profile, setting, app);
            const om_cell *solo = om_cell_span_solo(cells);
            if (!solo || solo->rate == 0)
                continue;
            for (const om_cell *cell = solo + 1; cell < cells.end; cell++) {
                int other = om_profile_lone_app(profile, cell->corunners);
                if (other >= 0 && cell->rate > 0)
                    visit(pairs, setting, app, other, cell->rate / solo->rate);
            }
        }
    }
}

static void count_pair(om_pairs *pairs, int setting, int app, int other, double share)
{
    (void)setting;
    pairs->cells++;
    pairs->as_app[app]++;
    pairs->as_other[other]++;
    if (share > 1)
        pairs->best[app] = fmax(pairs->best[app], log(share));
}

om_pairs *om_pairs_new(const om_profile *profile, om_deadline *deadline)
{
    int apps = om_keys_count(&profile->app_names);
    om_pairs *pairs = g_new(om_pairs, 1);
    *pairs = (om_pairs){profile,
                        deadline,
                        apps,
                        .as_app = om_ints_filled(apps, 0),
                        .as_other = om_ints_filled(apps, 0),
                        .best = g_new0(double, apps)};
    visit_pairs(pairs, count_pair);
    return pairs;
}

void om_pairs_free(om_pairs *pairs)
{
    if (!pairs)
        return;
    g_free(pairs->as_app);
    g_free(pairs->as_other);
    g_free(pairs->best);
    g_free(pairs->family);
    om_fit_free(pairs->fit);
    g_free(pairs);
}

bool om_pairs_cover(const om_pairs *pairs, int app)
{
    return pairs->cells >= LEAST_CELLS &&
           pairs->as_app[app] + pairs->as_other[app] >= LEAST_CELLS_OF_APP;
}

/* Apps whose names differ only in their last part, as lm-b10 and lm-b20 do, are often one program
 * with other inputs. The fit learns whether that means anything. Returns whether any are so. */
static bool find_families(om_pairs *pairs)
{
    g_auto(om_keys) stems = {0};
    pairs->family = g_new(int, pairs->apps);
    for (int app = 0; app < pairs->apps; app++) {
        const char *name = om_names_get(&pairs->profile->app_names, app);
        size_t stem = strlen(name);
        while (stem > 0 && !strchr("-_/.: ", name[stem - 1]))
            stem--;
        pairs->family[app] = om_keys_add(&stems, name, stem > 0 ? stem - 1 : strlen(name));
    }
    return om_keys_count(&stems) > 1 && om_keys_count(&stems) < pairs->apps;
}

static om_point point_of(const om_pairs *pairs, om_spot spot, int app, int other)
{
    om_point point = om_spot_point(pairs->profile, spot, app, other);
    point.id[OM_AXIS_FAMILY] = pairs->family[app];
    point.id[OM_AXIS_OTHERS_FAMILY] = pairs->family[other];
    return point;
}

/* The fit is of this, which is near the log for shares near 1. Logs would spend it on telling one
 * very bad pair from another, and a plan uses neither. */
static double root_of(double share)
{
    return 2 * (MIN(sqrt(share), MOST_ROOT) - 1);
}

static om_guess as_log(om_guess guess)
{
    double root = MAX(1 + guess.value / 2, LEAST_ROOT);
    return (om_guess){2 * log(root), guess.doubt / root, guess.noise / root};
}

static void read_pair(om_pairs *pairs, int setting, int app, int other, double share)
{
    om_spot spot = om_spot_of(pairs->profile, setting);
    if (om_thin_keeps(&pairs->random, pairs->as_app[app], pairs->quota))
        om_vector_push(pairs->readings,
                       (om_reading){point_of(pairs, spot, app, other), (float)root_of(share)});
}

static void make_fit(om_pairs *pairs)
{
    bool has_families = find_families(pairs);
    pairs->quota = om_thin_quota(pairs->as_app, pairs->apps);
    visit_pairs(pairs, read_pair);
    om_design design = {pairs->apps, om_keys_count(&pairs->profile->machine_names),
                        .has_others = true,
                        .effects = {OM_BY_APP | OM_BY_MACHINE, OM_BY_OTHER | OM_BY_MACHINE,
                                    OM_BY_APP | OM_BY_OTHER}};
    if (has_families) {
        om_design_add(&design, OM_BY_FAMILY | OM_BY_MACHINE);
        om_design_add(&design, OM_BY_OTHERS_FAMILY | OM_BY_MACHINE);
        om_design_add(&design, OM_BY_FAMILY | OM_BY_OTHERS_FAMILY | OM_BY_MACHINE);
        om_design_add(&design, OM_BY_APP | OM_BY_OTHERS_FAMILY | OM_BY_MACHINE);
        om_design_add(&design, OM_BY_FAMILY | OM_BY_OTHER | OM_BY_MACHINE);
    }
    if (om_readings_have_clocks(&pairs->readings)) {
        om_design_add(&design, OM_BY_APP | OM_TIMES_CLOCK);
        om_design_add(&design, OM_BY_OTHER | OM_TIMES_CLOCK);
        om_design_add(&design, OM_BY_APP | OM_BY_OTHER | OM_BY_MACHINE);
    }
    pairs->fit = om_fit_new(&design, &pairs->readings, pairs->deadline);
    pairs->was_fitted = true;
    g_clear_pointer(&pairs->readings.at, g_free);
}

om_guess om_pairs_guess(om_pairs *pairs, om_spot spot, int app, int other, unsigned world)
{
    if (!om_pairs_cover(pairs, app) || !om_pairs_cover(pairs, other))
        return OM_NO_GUESS;
    if (!pairs->was_fitted)
        make_fit(pairs);
    if (!pairs->fit)
        return OM_NO_GUESS;
    om_guess guess = as_log(om_fit_guess(pairs->fit, point_of(pairs, spot, app, other), world));
    /* The solver would seek out any pair that is said to beat running alone. */
    guess.value = MIN(guess.value, pairs->best[app]);
    return guess;
}
