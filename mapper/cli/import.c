#include "import/import.h"
#include "cli/cli.h"
#include "service/outlet.h"

typedef enum {
    NODES,
    MACHINES
} node_table;

typedef struct {
    om_import_settings settings;
    node_table table;
    bool is_strict;
} options;

#define AT(member) offsetof(options, member)

static const char *const UNITS[] = {"auto", "ips", "rate", "seconds", NULL};
static const char *const TABLES[] = {"nodes", "machines", NULL};

static const om_option OPTIONS[] = {
    {"app", OM_WORD, AT(settings.app), "NAME", NULL, "What ran"},
    {"machine", OM_WORD, AT(settings.machine), "NAME", NULL, "The machine type"},
    {"corunners", OM_WORD, AT(settings.corunners), "A&B", NULL, "What ran beside it"},
    {"mhz", OM_WHOLE, AT(settings.mhz), "N", NULL, "The clock; 0 leaves out the file's clocks"},
    {"unit", OM_ONE_WORD, AT(settings.unit), "NAME", UNITS, "What to take, or what a matrix holds"},
    {"seconds", OM_NUMBER, AT(settings.seconds), "N", NULL, "perf: the run time, if it has none"},
    {"cpus", OM_WHOLE, AT(settings.cpus), "N", NULL, "turbostat: how many its summary covers"},
    {"columns", OM_WORD, AT(settings.columns), "A,B", NULL, "sacct: its --format, for no header"},
    {"by-size", OM_FLAG, AT(settings.splits_sizes), NULL, NULL,
     "sacct: make each size of a job an app"},
    {"table", OM_ONE_WORD, AT(table), "NAME", TABLES, "Nodes: the table to print"},
    {"machine-labels", OM_WORD, AT(settings.machine_labels), "A,B", NULL,
     "Nodes: the labels that name a machine type; * matches any text"},
    {"rack-labels", OM_WORD, AT(settings.rack_labels), "A,B", NULL,
     "Nodes: those that name a rack"},
    {"labels", OM_WORD, AT(settings.kept_labels), "A,B", NULL, "Nodes: keep only these labels"},
    {"tolerate", OM_WORD, AT(settings.tolerated), "A,B", NULL,
     "kubernetes: keys of the taints that do not drain a node"},
    {"strict", OM_FLAG, AT(is_strict), NULL, NULL, "Import nothing if any row is rejected"},
    {"all", OM_FLAG, AT(settings.lists_all), NULL, NULL, "List every rejected row"},
    {0},
};

#define NODE(member) OM_FIELD(om_node_row, member, #member, NULL, OM_TEXT, OM_IN_CSV)
#define MACHINE(member, kind) OM_FIELD(om_machine_row, member, #member, NULL, kind, OM_IN_CSV)

static const om_field NODE_FIELDS[] = {NODE(node),   NODE(machine), NODE(state),
                                       NODE(labels), NODE(rack),    {0}};
static const om_field MACHINE_FIELDS[] = {
    MACHINE(machine, OM_TEXT), MACHINE(slots, OM_INTEGER), MACHINE(memory_gb, OM_REAL), {0}};

static void set_defaults(void *own)
{
    *(options *)own = (options){.settings = om_import_default_settings()};
}

static void tell(const char *label, GPtrArray *texts)
{
    g_ptr_array_add(texts, NULL);
    om_cli_tell(label, (const char *const *)texts->pdata);
}

/* Every file is read before anything is written. */
static bool read_files(om_import *import, om_outlet *outlet, char **paths, bool is_strict,
                       om_error *error)
{
    import->sink = om_outlet_sink(outlet);
    for (; *paths; paths++) {
        const char *path = strcmp(*paths, "-") == 0 ? "/dev/stdin" : *paths;
        om_outlet_begin(outlet, path);
        if (!om_import_read(import, path))
            return false;
    }
    int unlisted = import->rejected - (int)import->rejections->len;
    tell("rejected", import->rejections);
    if (unlisted > 0)
        fprintf(stderr, "oppmap: rejected: %d more, which --all lists\n", unlisted);
    tell("warning", import->notes);
    if (import->taken == 0 || (is_strict && import->rejected > 0))
        return om_fail(error, OM_ERROR_INPUT, "nothing was imported; %d rejected",
                       import->rejected);
    return true;
}

static bool write_nodes(om_inventory *inventory, om_outlet *outlet, const om_arguments *arguments,
                        om_error *error)
{
    om_inventory_fold(inventory);
    const om_machine_row *machines = inventory->machine_rows.at;
    int machine_count = inventory->machine_rows.count;
    om_stored types = {0};
    if (arguments->server || arguments->database) {
        if (!om_outlet_add_machines(outlet, machines, machine_count, &types, error))
            return false;
        fprintf(stderr, "oppmap: machine types: %d added, %d known and left as they were\n",
                types.added, types.known);
    }
    om_stored rows = {0};
    om_error failure;
    if (arguments->server)
        return om_client_report_nodes(om_outlet_client(outlet), inventory->node_rows.at,
                                      inventory->node_rows.count, &rows, &failure) ||
               om_fail(error, failure.code, "%.900s; %d of %d rows of nodes were reported",
                       failure.message, rows.added, inventory->node_rows.count);
    if (((const options *)arguments->own)->table == MACHINES)
        om_sheet_print_csv(
            stdout, &(om_section){.fields = MACHINE_FIELDS, OM_ROWS(machines, machine_count)});
    else
        om_sheet_print_csv(
            stdout, &(om_section){.fields = NODE_FIELDS,
                                  OM_ROWS(inventory->node_rows.at, inventory->node_rows.count)});
    return true;
}

static bool import_files(om_import *import, const om_arguments *arguments, om_error *error)
{
    const options *own = arguments->own;
    bool gives_nodes = import->kind->gives_nodes;
    if (own->table == MACHINES && (!gives_nodes || arguments->server))
        return om_fail(error, OM_ERROR_SETTINGS, "--table is for printing imported nodes");
    g_autoptr(om_outlet) outlet =
        om_outlet_open((om_destination){arguments->server, &arguments->access, arguments->database,
                                        .stream = stdout},
                       error);
    om_stored stored = {0};
    if (!outlet || !read_files(import, outlet, arguments->operands + 1, own->is_strict, error) ||
        !(gives_nodes ? write_nodes(&import->inventory, outlet, arguments, error)
                      : om_outlet_commit(outlet, &stored, error)))
        return false;
    fprintf(stderr, "oppmap: %s: %d imported, %d rejected", gives_nodes ? "nodes" : "rows",
            import->taken - stored.known, import->rejected);
    if (stored.known > 0)
        fprintf(stderr, ", %d stored before", stored.known);
    fputc('\n', stderr);
    return true;
}

static int run(const om_arguments *arguments)
{
    om_error error;
    char **operands = arguments->operands;
    if (!operands[0] || !operands[1]) {
        om_fail(&error, OM_ERROR_SETTINGS, "give KIND, and a FILE or - for standard input");
        return om_cli_fail(&error);
    }
    g_auto(om_import) import;
    return om_import_init(&import, operands[0], &((const options *)arguments->own)->settings,
                          &error) &&
                   import_files(&import, arguments, &error)
               ? OM_EXIT_DONE
               : om_cli_fail(&error);
}

const om_command om_command_import = {
    .name = "import",
    .operand = "perf|turbostat|sacct|matrix|profiles|slurm|kubernetes FILE...",
    .summary = "Turn other tools' output into profiles or nodes",
    .example = "perf run.txt --app gzip --machine epyc >> profiles.csv",
    .options = OM_OPTIONS_DATABASE | OM_OPTIONS_CLIENT,
    .own_options = OPTIONS,
    .own_size = sizeof(options),
    .set_defaults = set_defaults,
    .run_alone = run,
};
