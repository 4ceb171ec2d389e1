#include "measure/trial.h"

#include <math.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/number.h"
#include "host/keeper.h"

enum {
    CANCEL_CHECK_MS = 200
};

#define MARK "[.,'_’\\x{a0}\\x{2009}\\x{202f}]"

/* Matches at a place inside a number: among its digits and marks, in its exponent, or after its
 * minus or leading point. */
static const char INSIDE[] = "(?<=\\d)(" MARK "?|[eE][-+]?)\\d|(?<=\\d" MARK "|\\d[eE][-+])\\d|"
                             "(?<=\\d[eE])[-+]?\\d|(?<=[-.])(?<![\\w.-][-.])\\.?\\d";

/* A space before three digits, or a multiplier, need not belong to the number. A pattern settles
 * that by matching it. */
static const char PERHAPS_INSIDE[] = "(?<=\\d )\\d{3}(?!\\d)|(?<=\\d)( \\d{3}(?!\\d)|[kKMG]\\b)";

static bool matches_at(const char *pattern, const char *text, int place)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_ANCHORED, 0, NULL);
    return g_regex_match_full(regex, text, -1, place, 0, NULL, NULL);
}

static bool cuts_number(const char *output, int group_edge, int match_edge)
{
    return matches_at(INSIDE, output, group_edge) ||
           (group_edge == match_edge && matches_at(PERHAPS_INSIDE, output, group_edge));
}

/* The last one, since programs report as they go and sum up at the end. */
static void find_rate(const GRegex *pattern, const char *output, om_trial_result *result)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = NULL;
    int whole[2] = {0};
    int group[2] = {0};
    for (g_regex_match(pattern, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_free(text);
        text = g_match_info_fetch(match, 1);
        g_match_info_fetch_pos(match, 0, &whole[0], &whole[1]);
        g_match_info_fetch_pos(match, 1, &group[0], &group[1]);
    }
    om_number number = {0};
    char *fault = result->run.fault;
    if (!text)
        g_strlcpy(fault, "printed nothing that matches its rate_pattern", sizeof result->run.fault);
    else if (!om_number_parse(g_strstrip(text), &number) || number.doubt == ',' ||
             number.value <= 0)
        g_snprintf(fault, sizeof result->run.fault,
                   "printed '%.40s' as its rate, which is not a plain number above 0", text);
    else if (cuts_number(output, group[0], whole[0]) || cuts_number(output, group[1], whole[1]))
        g_snprintf(fault, sizeof result->run.fault,
                   "printed a number of which its rate_pattern takes only the part '%.40s'; make "
                   "the group take all of it, as (\\S+) does",
                   text);
    result->rate = number.value;
}

static void report(int line, const om_trial_result *result)
{
    send(line, result, sizeof *result, MSG_NOSIGNAL);
}

static void run_measured(const void *context, int line)
{
    const om_trial *trial = context;
    g_autoptr(GString) output = g_string_new(NULL);
    om_trial_result result = {.run = om_run(&trial->measured, line, output)};
    if (trial->rate && !*result.run.fault)
        find_rate(trial->rate, output->str, &result);
    report(line, &result);
}

/* Reports once as it starts, and again only if it fails. */
static void run_corunner(const void *context, int line)
{
    const om_trial *trial = context;
    g_autoptr(GString) output = g_string_new(NULL);
    om_trial_result result = {.corunner_failed = true};
    report(line, &result);
    while (!*result.run.fault)
        result.run = om_run(&trial->corunner, line, output);
    report(line, &result);
}

/* Takes the next report of either keeper, the co-runner's first. False if the time passed. */
static bool hear(const om_trial *trial, const om_keeper *corunner, const om_keeper *measured,
                 double seconds, om_trial_result *result)
{
    struct pollfd lines[] = {{corunner->pid ? corunner->line : -1, POLLIN, 0},
                             {measured->pid ? measured->line : -1, POLLIN, 0}};
    double until = om_clock_seconds() + seconds;
    for (int ready = 0; ready <= 0;) {
        double left_ms = 1000 * (until - om_clock_seconds());
        result->was_cancelled = trial->cancelled(trial->context);
        if (result->was_cancelled || left_ms <= 0)
            return result->was_cancelled;
        ready = poll(lines, G_N_ELEMENTS(lines), (int)ceil(MIN(left_ms, CANCEL_CHECK_MS)));
    }
    bool is_corunner = lines[0].revents;
    if (recv(lines[!is_corunner].fd, result, sizeof *result, 0) != sizeof *result)
        *result = (om_trial_result){.run.fault = "lost the process that watched it",
                                    .corunner_failed = is_corunner};
    return true;
}

bool om_trial_run(const om_trial *trial, om_trial_result *result, om_error *error)
{
    g_auto(om_keeper) corunner = {0};
    g_auto(om_keeper) measured = {0};
    *result = (om_trial_result){0};
    if (trial->corunner.arguments) {
        if (!om_keeper_start(&corunner, run_corunner, trial, error))
            return false;
        hear(trial, &corunner, &measured, INFINITY, result);
        if (*result->run.fault || hear(trial, &corunner, &measured, trial->lead_seconds, result))
            return true;
    }
    if (!om_keeper_start(&measured, run_measured, trial, error))
        return false;
    hear(trial, &corunner, &measured, INFINITY, result);
    return true;
}
