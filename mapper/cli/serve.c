#include "cli/cli.h"
#include "service/service.h"

#define AT(member) offsetof(om_service_settings, member)

static const om_option OPTIONS[] = {
    {"listen", OM_WORD, AT(address), "HOST:PORT", NULL, "Where to serve gRPC"},
    {"http", OM_WORD, AT(http_address), "HOST:PORT", NULL,
     "Where to serve /metrics, /healthz and a status page"},
    {"load", OM_WORD, AT(folder), "DIR", NULL, "A cluster folder to start from"},
    {"half-life", OM_NUMBER, AT(half_life_days), "DAYS", NULL,
     "Age at which an observation counts half as much"},
    {"lease", OM_NUMBER, AT(placer.lease_seconds), "SECONDS", NULL,
     "For a task that was handed out to be reported"},
    {"node-timeout", OM_NUMBER, AT(placer.silence_seconds), "SECONDS", NULL,
     "Of silence, after which a node is down"},
    {"max-delay", OM_NUMBER, AT(placer.delay_seconds), "SECONDS", NULL,
     "That a job may wait for a better node"},
    {"starve-after", OM_NUMBER, AT(placer.starve_seconds), "SECONDS", NULL,
     "Then a job gets ahead of higher priorities"},
    {"max-queue", OM_WHOLE, AT(most_queued), "N", NULL,
     "The most plans, writes or reads to have in hand"},
    {"max-connections", OM_WHOLE, AT(most_connections), "N", NULL, "The most gRPC connections"},
    {"idle-timeout", OM_NUMBER, AT(idle_seconds), "SECONDS", NULL,
     "Then a connection with no calls is closed"},
    {0},
};

static void set_defaults(void *own)
{
    *(om_service_settings *)own = om_service_default_settings();
}

static int run(const om_arguments *arguments)
{
    om_error error;
    om_service_settings settings = *(const om_service_settings *)arguments->own;
    settings.database = arguments->database;
    settings.access = arguments->access;
    settings.placer.goal = arguments->settings;
    return om_service_run(&settings, &error) ? OM_EXIT_DONE : om_cli_fail(&error);
}

const om_command om_command_serve = {
    .name = "serve",
    .summary = "Answer schedulers over gRPC, and keep the profile database",
    .example = "--load profiles/example --http 127.0.0.1:7471",
    .options = OM_OPTIONS_DATABASE | OM_OPTIONS_ACCESS | OM_OPTIONS_GOAL | OM_OPTIONS_POWER_DOWN |
               OM_OPTIONS_SLOWDOWN | OM_OPTIONS_MEASURED,
    .own_options = OPTIONS,
    .own_size = sizeof(om_service_settings),
    .set_defaults = set_defaults,
    .run_alone = run,
};
