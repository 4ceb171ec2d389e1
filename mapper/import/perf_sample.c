#include "import/perf_sample.h"

#include <math.h>

/* "CPUs utilized" has three decimals, so from here up it gives the elapsed time to 0.2%. */
static const double LEAST_UTILIZED = 0.25;
/* Some versions print shares as whole percentages. */
static const double LEAST_TELLING_SHARE = 0.1;
static const double LIKE_TIMES = 1.15;

typedef struct {
    char text[sizeof(om_perf_line){0}.where + sizeof(om_perf_line){0}.name];
} counter_key;

void om_perf_sample_clear(om_perf_sample *sample)
{
    om_keys_clear(&sample->seen);
    om_keys_clear(&sample->places);
    g_free(sample->tallies.at);
}

void om_perf_sample_reset(om_perf_sample *sample)
{
    om_perf_sample_clear(sample);
    *sample = (om_perf_sample){
        .stamp = NAN, .duration_seconds = NAN, .clock_seconds = NAN, .joules = NAN};
}

static counter_key key_of(const char *where, const char *name)
{
    counter_key key;
    g_stpcpy(g_stpcpy(g_stpcpy(key.text, where), " "), name);
    return key;
}

bool om_perf_sample_has(const om_perf_sample *sample, const om_perf_line *line)
{
    return om_names_find(&sample->seen, key_of(line->where, line->name).text) >= 0;
}

static void add_instructions(om_perf_sample *sample, const om_perf_line *line)
{
    char level[] = {(char)('0' + line->level), '\0'};
    int place = om_names_add(&sample->places, key_of(line->where, level).text);
    if (place == sample->tallies.count)
        om_vector_push(sample->tallies, (om_perf_tally){line->level, .least_enabled_ns = NAN,
                                                        .most_enabled_ns = NAN});
    om_perf_tally *tally = &sample->tallies.at[place];
    sample->is_unsupported |= line->is_unsupported;
    if (isnan(line->value)) {
        tally->was_crowded_out |= line->share < 1 || line->is_unsupported;
        return;
    }
    tally->scaled += line->value;
    tally->counted += line->value * line->share;
    tally->share += line->share;
    if (line->share >= LEAST_TELLING_SHARE) {
        tally->least_enabled_ns = fmin(tally->least_enabled_ns, line->running_ns / line->share);
        tally->most_enabled_ns = fmax(tally->most_enabled_ns, line->running_ns / line->share);
    }
}

void om_perf_sample_add(om_perf_sample *sample, const om_perf_line *line, int line_number)
{
    if (sample->line == 0)
        sample->line = line_number;
    sample->stamp = line->stamp;
    om_names_add(&sample->seen, key_of(line->where, line->name).text);
    sample->is_system_wide |= line->event == OM_PERF_CPU_CLOCK;
    if (line->event == OM_PERF_INSTRUCTIONS)
        add_instructions(sample, line);
    else if (line->event == OM_PERF_DURATION)
        sample->duration_seconds = fmax(sample->duration_seconds, line->value / 1e9);
    else if (line->event == OM_PERF_PACKAGE_JOULES && !isnan(line->value))
        sample->joules = fmax(sample->joules, 0) + line->value;
    else if (line->cpus_utilized >= LEAST_UTILIZED)
        sample->clock_seconds = line->running_ns / 1e9 / line->cpus_utilized;
}

/* For a task, perf scales each core type's count up to the whole run, so the counts are weighed by
 * their shares. For whole CPUs, each type is scaled to its own CPUs' time, and they add up. */
static double total_of(const om_perf_tally *tally, bool is_system_wide)
{
    if (tally->share == 0)
        return tally->was_crowded_out ? NAN : 0;
    bool are_apart = is_system_wide || tally->share > 1.02 ||
                     tally->most_enabled_ns > LIKE_TIMES * tally->least_enabled_ns;
    return are_apart ? tally->scaled : tally->counted / tally->share;
}

double om_perf_sample_instructions(const om_perf_sample *sample, double *share)
{
    double totals[OM_PERF_LEVEL_COUNT] = {0};
    bool has[OM_PERF_LEVEL_COUNT] = {0};
    *share = 1;
    for (int i = 0; i < sample->tallies.count; i++) {
        const om_perf_tally *tally = &sample->tallies.at[i];
        totals[tally->level] += total_of(tally, sample->is_system_wide);
        has[tally->level] = true;
        *share = tally->share > 0 ? fmin(*share, tally->share) : *share;
    }
    if (has[OM_PERF_EVERYWHERE])
        return totals[OM_PERF_EVERYWHERE];
    return has[OM_PERF_USER] ? totals[OM_PERF_USER] + totals[OM_PERF_KERNEL] : NAN;
}
