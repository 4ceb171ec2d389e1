/* Slurm's nodes, from `scontrol show nodes` or from slurm.conf. */
#include <oppmap/limits.h>

#include "base/hostlist.h"
#include "import/slurm_node.h"

enum {
    MOST_TITLE_LINES = 200,
    MOST_INCLUDED_FILES = 1000,
    MOST_INCLUDE_DEPTH = 10
};

typedef struct {
    om_import *import;
    int records;
    GPtrArray *first_lines; /* held until they show which of the two the file is; then NULL */
    bool is_configuration;
    om_slurm_node node;     /* of scontrol, which spreads it over lines */
    om_slurm_node defaults; /* of slurm.conf, as are the rest */
    GString *statement;
    int statement_line;
    int depth, included;
} slurm_reader;

static void end_node(slurm_reader *reader)
{
    om_slurm_node *node = &reader->node;
    if (node->line > 0 && (!node->values[OM_SLURM_CPU_TOTAL] || !node->values[OM_SLURM_STATE]))
        om_import_reject(reader->import, node->line, "node '%.60s' is cut short before its State",
                         node->values[OM_SLURM_NODE_NAME]);
    else if (node->line > 0)
        om_slurm_node_add(reader->import, node);
    om_slurm_node_clear(node);
}

static void take_scontrol_line(slurm_reader *reader, char *text, int line)
{
    if (g_str_has_prefix(g_strchug(text), "NodeName=")) {
        end_node(reader);
        reader->node.line = line;
        reader->records++;
    }
    /* Administrators' own words come after the facts, and may look like them. */
    for (const char *const *key = (const char *[]){"Reason=", "Comment=", "Extra=", NULL}; *key;
         key++)
        if (strstr(text, *key))
            *strstr(text, *key) = '\0';
    if (reader->node.line > 0)
        om_slurm_node_parse(&reader->node, text, false);
}

typedef struct {
    om_import *import;
    om_node_state state;
    int line;
} marker;

static bool mark_node(const char *name, void *context)
{
    const marker *mark = context;
    om_inventory *inventory = &mark->import->inventory;
    int node = om_names_find(&inventory->names, name);
    if (node < 0)
        return om_import_fail(mark->import, mark->line,
                              "DownNodes names '%s', which no NodeName above it defines", name);
    inventory->nodes.at[node].state = MAX(inventory->nodes.at[node].state, mark->state);
    return true;
}

static void take_down_nodes(om_import *import, const om_slurm_node *node)
{
    marker mark = {import, OM_DOWN, node->line};
    const char *list = node->values[OM_SLURM_DOWN_NODES];
    const char *state = node->values[OM_SLURM_STATE];
    double count = 0;
    if (om_hostlist_count(list, &count) || count > OM_MAX_NODES ||
        (state && !om_slurm_read_state(state, &mark.state)))
        om_import_fail(import, node->line,
                       "DownNodes needs a host list, and a known State or none");
    else
        om_hostlist_expand(list, mark_node, &mark);
}

static void take_nodes(slurm_reader *reader, om_slurm_node *node)
{
    for (int key = 0; key < OM_SLURM_KEY_COUNT; key++)
        if (!node->values[key])
            node->values[key] = g_strdup(reader->defaults.values[key]);
    if (g_ascii_strcasecmp(node->values[OM_SLURM_NODE_NAME], "DEFAULT") == 0) {
        om_slurm_node old = reader->defaults;
        reader->defaults = *node;
        *node = old;
    } else {
        reader->records++;
        om_slurm_node_add(reader->import, node);
    }
}

static void take_configuration_line(void *context, char *text, int line);
static void end_statement(slurm_reader *reader);

static void include(slurm_reader *reader, const char *name, int line)
{
    om_import *import = reader->import;
    const char *outer = import->path;
    g_autofree char *folder = g_path_get_dirname(outer);
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (reader->depth == MOST_INCLUDE_DEPTH || ++reader->included > MOST_INCLUDED_FILES) {
        om_import_fail(import, line, "Include passes the limit of %d files, or of %d levels",
                       MOST_INCLUDED_FILES, MOST_INCLUDE_DEPTH);
    } else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        om_import_fail(import, line,
                       "the included file %s is not here; import the output of 'scontrol show "
                       "nodes' instead",
                       path);
    } else {
        import->path = path;
        reader->depth++;
        om_import_each_line(import, take_configuration_line, reader);
        end_statement(reader);
        reader->depth--;
        import->path = outer;
    }
}

static bool starts_with_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    return g_ascii_strncasecmp(text, word, length) == 0 && !g_ascii_isalnum(text[length]);
}

static void end_statement(slurm_reader *reader)
{
    g_autofree char *text = g_strstrip(g_strdup(reader->statement->str));
    g_auto(om_slurm_node) node = {.line = reader->statement_line};
    g_string_truncate(reader->statement, 0);
    if (starts_with_word(text, "Include")) {
        include(reader, g_strchug(text + strlen("Include")), node.line);
        return;
    }
    if (!starts_with_word(text, "NodeName") && !starts_with_word(text, "DownNodes"))
        return;
    om_slurm_node_parse(&node, text, true);
    if (node.values[OM_SLURM_NODE_NAME])
        take_nodes(reader, &node);
    else if (node.values[OM_SLURM_DOWN_NODES])
        take_down_nodes(reader->import, &node);
    else
        om_import_reject(reader->import, node.line, "the line has no '=' after its first word");
}

static void take_configuration_line(void *context, char *text, int line)
{
    slurm_reader *reader = context;
    if (reader->statement->len == 0)
        reader->statement_line = line;
    for (const char *c = g_strchomp(text); *c && *c != '#'; c++) {
        c += c[0] == '\\' && c[1] == '#';
        g_string_append_c(reader->statement, *c);
    }
    size_t length = reader->statement->len;
    while (length > 0 && g_ascii_isspace(reader->statement->str[length - 1]))
        length--;
    if (length > 0 && length < OM_MAX_ROW_BYTES && reader->statement->str[length - 1] == '\\')
        g_string_truncate(reader->statement, length - 1);
    else
        end_statement(reader);
}

static void dispatch(slurm_reader *reader, char *text, int line)
{
    if (reader->is_configuration)
        take_configuration_line(reader, text, line);
    else
        take_scontrol_line(reader, text, line);
}

static void release_first_lines(slurm_reader *reader)
{
    g_autoptr(GPtrArray) lines = g_steal_pointer(&reader->first_lines);
    for (guint i = 0; lines && i < lines->len && !reader->import->failed; i++)
        dispatch(reader, lines->pdata[i], (int)i + 1);
}

/* Only scontrol prints CPUTot, and it does so in a node's first lines. */
static void take_line(void *context, char *text, int line)
{
    slurm_reader *reader = context;
    if (!reader->first_lines) {
        dispatch(reader, text, line);
        return;
    }
    const char *total = strstr(text, "CPUTot=");
    g_ptr_array_add(reader->first_lines, g_strdup(text));
    reader->is_configuration = !total || memchr(text, '#', total - text);
    if (!reader->is_configuration || line == MOST_TITLE_LINES)
        release_first_lines(reader);
}

void om_import_slurm(om_import *import)
{
    g_autoptr(GString) statement = g_string_new(NULL);
    slurm_reader reader = {import, .first_lines = g_ptr_array_new_with_free_func(g_free),
                           .statement = statement};
    om_import_each_line(import, take_line, &reader);
    release_first_lines(&reader);
    end_statement(&reader);
    end_node(&reader);
    om_slurm_node_clear(&reader.defaults);
    if (reader.records == 0)
        om_import_fail(import, 0,
                       "found no NodeName; give slurm.conf, or the output of: scontrol show nodes");
}
