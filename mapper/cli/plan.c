#include "cli/cli.h"

/* CSV has no place for these, and every unplaced task is owed its reason. */
static void tell_reasons(const om_plan *plan)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int j = 0; j < om_plan_job_count(plan); j++) {
        om_plan_job job = om_plan_get_job(plan, j);
        if (job.unplaced > 0)
            g_string_append_printf(text, "oppmap: unplaced: %d of job '%s': %s\n", job.unplaced,
                                   job.job, job.reason);
    }
    fputs(text->str, stderr);
}

static void tell_status(const om_plan *plan)
{
    const om_plan_summary *summary = om_plan_get_summary(plan);
    const om_changes *changes = om_plan_changes(plan);
    if (summary->status != OM_STATUS_OPTIMAL)
        fprintf(stderr, "oppmap: note: status %s, with a gap of %.3f%%\n",
                om_status_names[summary->status], 100 * summary->gap);
    if (changes)
        fprintf(stderr, "oppmap: note: moves %d, starts %d, stops %d, clock changes %d\n",
                changes->summary.moves, changes->summary.starts, changes->summary.stops,
                changes->summary.clock_changes);
}

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    bool is_csv = arguments->output.format == OM_FORMAT_CSV;
    om_plan_settings settings = arguments->settings;
    settings.compare_with_random = !is_csv;
    om_plan *plan = om_plan_solve(input, &settings, &error);
    if (!plan)
        return om_cli_fail(&error);

    om_cli_tell("note", om_plan_notes(plan));
    if (is_csv) {
        tell_status(plan);
        tell_reasons(plan);
    }
    om_report_plan(&arguments->output, input, plan);
    int status = om_cli_status_of(plan);
    om_plan_free(plan);
    return status;
}

const om_command om_command_plan = {
    .name = "plan",
    .summary = "Decide where each task runs and at what clock",
    .example = "profiles/example --objective energy --max-slowdown 0.1 --power-down",
    .options = OM_OPTIONS_PLANNING | OM_OPTIONS_POLICY | OM_OPTIONS_CURRENT | OM_OPTIONS_MIN_GAIN |
               OM_OPTIONS_STEPS,
    .run = run,
};
