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

static bool is_csv(const om_arguments *arguments)
{
    return arguments->output.format == OM_FORMAT_CSV;
}

static om_plan_settings settings_of(const om_arguments *arguments)
{
    om_plan_settings settings = arguments->settings;
    settings.compare_with_random = !is_csv(arguments);
    return settings;
}

/* Frees the plan. */
static int report(const om_arguments *arguments, om_plan *plan, om_rank *rank)
{
    om_cli_tell("note", om_plan_notes(plan));
    if (is_csv(arguments)) {
        tell_status(plan);
        tell_reasons(plan);
    }
    om_report_plan(&arguments->output, rank, plan);
    int status = om_cli_status_of(plan);
    om_plan_free(plan);
    return status;
}

static int run(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    om_plan_settings settings = settings_of(arguments);
    om_plan *plan = om_plan_solve(input, &settings, &error);
    if (!plan)
        return om_cli_fail(&error);
    g_autoptr(om_rank) rank = om_cli_wants_rank(arguments) ? om_rank_compute(input) : NULL;
    return report(arguments, plan, rank);
}

static int run_on_server(const om_arguments *arguments, om_client *client)
{
    om_error error;
    om_plan_settings settings = settings_of(arguments);
    om_client_plan_request request = {arguments->files, arguments->from_running,
                                      is_csv(arguments) && !arguments->output.lists_steps};
    om_plan *plan = om_client_plan(client, &request, &settings, &error);
    if (!plan)
        return om_cli_fail(&error);
    om_cli_tell("warning", om_client_warnings(client));
    g_autoptr(om_rank) rank = NULL;
    if (om_cli_wants_rank(arguments) &&
        !(rank = om_client_rank(client, &(om_client_rank_request){arguments->files, true, false},
                                &error))) {
        om_plan_free(plan);
        return om_cli_fail(&error);
    }
    return report(arguments, plan, rank);
}

const om_command om_command_plan = {
    .name = "plan",
    .summary = "Decide where each task runs and at what clock",
    .example = "profiles/example --objective energy --max-slowdown 0.1 --power-down",
    .options = OM_OPTIONS_PLANNING | OM_OPTIONS_POLICY | OM_OPTIONS_CURRENT | OM_OPTIONS_MIN_GAIN |
               OM_OPTIONS_STEPS | OM_OPTIONS_CLIENT,
    .run = run,
    .run_on_server = run_on_server,
};
