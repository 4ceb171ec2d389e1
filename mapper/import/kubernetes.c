/* The nodes in `kubectl get nodes -o json`. */
#include <jansson.h>

#include "import/node.h"

#define CLEAN_COMMAND "kubectl get nodes -o json"

/* Parsed JSON takes several times the memory of its text. */
static const size_t MOST_BYTES = (size_t)512 << 20;

static const char TYPE_LABELS[] =
    "node.kubernetes.io/instance-type,beta.kubernetes.io/instance-type";

static json_t *get(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(json_object_get(object, outer), inner);
}

static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

/* A quantity such as 3920m, 16Gi or 1e9; NaN for anything else. */
static double read_quantity(const json_t *value)
{
    static const struct {
        const char *suffix;
        double factor;
    } units[] = {{"", 1},        {"n", 1e-9},    {"u", 1e-6},    {"m", 1e-3},
                 {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
                 {"P", 1e15},    {"E", 1e18},    {"Ki", 0x1p10}, {"Mi", 0x1p20},
                 {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}};
    if (json_is_number(value))
        return json_number_value(value) >= 0 ? json_number_value(value) : NAN;
    const char *text = text_of(value);
    char *suffix = NULL;
    double number = g_ascii_strtod(text, &suffix);
    for (size_t i = 0; i < G_N_ELEMENTS(units) && g_ascii_isdigit(*text); i++)
        if (strcmp(suffix, units[i].suffix) == 0)
            return number * units[i].factor;
    return NAN;
}

static void add_labels(const json_t *node, const char *name, GPtrArray *labels)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(get(node, "metadata", "labels"), key, value)
    {
        /* A label that only repeats the node's name would keep like nodes apart. */
        const char *text = text_of(value);
        if (strcmp(key, "kubernetes.io/hostname") != 0 && strcmp(text, name) != 0)
            g_ptr_array_add(labels, g_strconcat(key, *text ? "=" : "", text, NULL));
    }
}

/* Extended resources, such as nvidia.com/gpu, are those with a domain. */
static void add_resources(json_t *allocatable, GPtrArray *labels, GString *accelerators)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(allocatable, key, value)
    {
        double count = read_quantity(value);
        if (!strchr(key, '/') || !(count > 0))
            continue;
        g_ptr_array_add(labels, g_strdup(key));
        if (g_str_has_suffix(key, "/gpu"))
            g_string_append_printf(accelerators, "-%.0fxgpu", count);
    }
}

/* Jobs here have no tolerations, so a taint that keeps pods off keeps all new tasks off. */
static om_node_state read_taints(om_import *import, const json_t *node, GPtrArray *labels)
{
    om_node_state state = OM_UP;
    const json_t *taints = get(node, "spec", "taints");
    for (size_t i = 0; i < json_array_size(taints); i++) {
        const char *key = text_of(json_object_get(json_array_get(taints, i), "key"));
        const char *effect = text_of(json_object_get(json_array_get(taints, i), "effect"));
        g_ptr_array_add(labels, g_strconcat("taint:", key, NULL));
        if (strcmp(effect, "PreferNoSchedule") == 0 ||
            om_import_list_has(import->settings.tolerated, key))
            continue;
        state = OM_DRAIN;
        if (!g_str_has_prefix(key, "node.kubernetes.io/"))
            om_import_note(import, 0,
                           "nodes with a taint such as '%.200s' are drained; --tolerate lifts that",
                           key);
    }
    return state;
}

static bool is_down(const json_t *node)
{
    const json_t *conditions = get(node, "status", "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        const json_t *condition = json_array_get(conditions, i);
        if (strcmp(text_of(json_object_get(condition, "type")), "Ready") == 0)
            return strcmp(text_of(json_object_get(condition, "status")), "True") != 0;
    }
    return false;
}

static void take_node(om_import *import, const json_t *node, size_t index)
{
    const char *kind = text_of(json_object_get(node, "kind"));
    const char *name = text_of(get(node, "metadata", "name"));
    json_t *allocatable = get(node, "status", "allocatable");
    const json_t *memory = json_object_get(allocatable, "memory");
    double cpus = read_quantity(json_object_get(allocatable, "cpu"));
    const char *fault = NULL;
    if (*kind && strcmp(kind, "Node") != 0)
        fault = "is not a node";
    else if (!*name || strpbrk(name, "[], "))
        fault = "has no name that a node can have";
    else if (isnan(cpus) || (memory && isnan(read_quantity(memory))))
        fault = "has no quantity for its allocatable cpu or memory";
    if (fault) {
        om_import_reject(import, 0, "items[%zu] ('%.100s') %s", index, name, fault);
        return;
    }
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) accelerators = g_string_new(NULL);
    add_labels(node, name, labels);
    add_resources(allocatable, labels, accelerators);
    om_node_state state = read_taints(import, node, labels);
    if (json_is_true(get(node, "spec", "unschedulable")))
        state = OM_DRAIN;
    double pods = read_quantity(json_object_get(allocatable, "pods"));
    om_import_add_nodes(import, &(om_found_nodes){.names = name,
                                                  .slots = floor(fmin(cpus, pods) + 1e-9),
                                                  .memory_gb = read_quantity(memory) / 0x1p30,
                                                  .accelerators = accelerators->str,
                                                  .state = is_down(node) ? OM_DOWN : state,
                                                  .labels = labels,
                                                  .machine_labels = TYPE_LABELS});
}

typedef struct {
    om_import *import;
    GString *text;
} collector;

static void collect(void *context, char *text, int line)
{
    collector *state = context;
    g_string_append_c(g_string_append(state->text, text + strspn(text, " \t")), '\n');
    if (state->text->len > MOST_BYTES)
        om_import_fail(state->import, line,
                       "the file passes the limit of 512 MiB; split it with kubectl's --selector");
}

void om_import_kubernetes(om_import *import)
{
    g_autoptr(GString) text = g_string_new(NULL);
    om_import_each_line(import, collect, &(collector){import, text});
    if (import->failed)
        return;
    json_error_t fault;
    json_t *root = json_loadb(text->str, text->len, JSON_DECODE_INT_AS_REAL, &fault);
    const json_t *items = json_is_array(root) ? root : json_object_get(root, "items");
    if (!root)
        om_import_fail(import, MAX(fault.line, 0), "this is not JSON (%s); run: " CLEAN_COMMAND,
                       fault.text);
    else if (!items && json_object_get(root, "metadata"))
        take_node(import, root, 0);
    else if (json_array_size(items) == 0)
        om_import_fail(import, 0, "found no nodes; run: " CLEAN_COMMAND);
    for (size_t i = 0; i < json_array_size(items) && !import->failed; i++)
        take_node(import, json_array_get(items, i), i);
    json_decref(root);
}
