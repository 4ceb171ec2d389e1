#include "cli/cli.h"

typedef struct {
    bool validates;
    om_predict_settings settings;
} predict_options;

static const om_option OPTIONS[] = {
    {"validate", OM_FLAG, offsetof(predict_options, validates), NULL, NULL,
     "Take no QUERIES; hide measured cells, and report the error on them"},
    {"seed", OM_SEED, offsetof(predict_options, settings.seed), "N", NULL,
     "For the cells that --validate hides"},
    {0},
};

static void set_defaults(void *own)
{
    ((predict_options *)own)->settings.seed = 1;
}

static bool skips_operand(const void *own)
{
    return ((const predict_options *)own)->validates;
}

static int validate(const om_arguments *arguments, const om_input *input)
{
    om_error error;
    om_validation validation;
    const predict_options *own = arguments->own;
    if (!om_predict_validate(input, &own->settings, &validation, &error))
        return om_cli_fail(&error);
    om_report_validation(&arguments->output, &validation);
    return OM_EXIT_DONE;
}

static int run(const om_arguments *arguments, const om_input *input)
{
    if (skips_operand(arguments->own))
        return validate(arguments, input);
    om_error error;
    om_prediction *prediction = om_predict_file(input, arguments->operand, NULL, &error);
    if (!prediction)
        return om_cli_fail(&error);
    om_cli_tell("warning", prediction->warnings);
    if (prediction->unknown > 0)
        fprintf(stderr, "oppmap: note: too little was measured to answer %d of the %d queries\n",
                prediction->unknown, prediction->row_count);
    om_report_prediction(&arguments->output, prediction);
    om_prediction_free(prediction);
    return OM_EXIT_DONE;
}

const om_command om_command_predict = {
    .name = "predict",
    .operand = "QUERIES",
    .summary = "Give the rate of any cell, measured or not, with an interval",
    .example = "profiles/example queries.csv --format csv",
    .options = OM_OPTIONS_PROFILES | OM_OPTIONS_DATABASE | OM_OPTIONS_OUTPUT,
    .own_options = OPTIONS,
    .own_size = sizeof(predict_options),
    .set_defaults = set_defaults,
    .skips_operand = skips_operand,
    .run = run,
};
