#include "import/node.h"

#include "base/hostlist.h"
#include "base/name.h"

/* The memory that like nodes report differs a little with their firmware and kernel. */
static const double LIKE_MEMORY = 0.05;

static GStrv split_list(const char *list)
{
    GStrv items = g_strsplit(list ? list : "", ",", -1);
    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

bool om_import_list_has(const char *list, const char *item)
{
    g_auto(GStrv) items = split_list(list);
    return g_strv_contains((const char *const *)items, item);
}

static bool matches(const char *label, const char *pattern)
{
    g_autofree char *key = g_strndup(label, strcspn(label, "="));
    return g_pattern_match_simple(pattern, key);
}

/* The value, or else the whole, of the label that matches the earliest pattern; or NULL. */
static const char *pick_label(const GPtrArray *labels, const char *list)
{
    g_auto(GStrv) patterns = split_list(list);
    for (char **pattern = patterns; *pattern; pattern++)
        for (guint i = 0; i < labels->len; i++) {
            const char *label = labels->pdata[i];
            if (matches(label, *pattern))
                return strchr(label, '=') ? strchr(label, '=') + 1 : label;
        }
    return NULL;
}

static char *name_machine(om_import *import, const om_found_nodes *found)
{
    const om_import_settings *settings = &import->settings;
    const char *name = pick_label(found->labels, settings->machine_labels ? settings->machine_labels
                                                                          : found->machine_labels);
    if (settings->machine && !(name && settings->machine_labels))
        name = settings->machine;
    if (name)
        return g_strdup(name);
    GString *size = g_string_new(NULL);
    g_string_printf(size, "%.0fcpu", found->slots);
    if (!isnan(found->memory_gb))
        g_string_append_printf(size, "-%.0fgb", found->memory_gb);
    g_string_append(size, found->accelerators);
    om_import_note(import, found->line,
                   "nodes with no label for their type are typed by size, such as '%.100s'; if "
                   "nodes of one size differ in speed, give --machine-labels",
                   size->str);
    return g_string_free(size, FALSE);
}

static char *join_labels(om_import *import, const om_found_nodes *found)
{
    g_auto(GStrv) kept = split_list(import->settings.kept_labels);
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < found->labels->len; i++) {
        const char *label = found->labels->pdata[i];
        bool is_kept = !import->settings.kept_labels;
        for (char **pattern = kept; *pattern && !is_kept; pattern++)
            is_kept = matches(label, *pattern);
        if (!is_kept || (i > 0 && strcmp(label, found->labels->pdata[i - 1]) == 0))
            continue;
        if (!*label || om_name_fault(label) || strpbrk(label, "&!,;|"))
            om_import_note(import, found->line,
                           "labels that a table cannot hold are left out, such as '%.100s'", label);
        else
            g_string_append(g_string_append(joined, joined->len ? "&" : ""), label);
    }
    return g_string_free(joined, FALSE);
}

static int add_machine(om_import *import, const char *name, const om_found_nodes *found)
{
    om_inventory *inventory = &import->inventory;
    om_node_size own = {(int)found->slots, floor(found->memory_gb * 1000) / 1000};
    int machine = om_names_add(&inventory->machines, name);
    if (machine == inventory->sizes.count)
        om_vector_push(inventory->sizes, own);
    if (machine >= OM_MAX_MACHINES)
        om_import_fail(import, found->line, "more machine types than the limit of %d",
                       OM_MAX_MACHINES);
    om_node_size *size = &inventory->sizes.at[machine];
    if (own.slots != size->slots || fabs(own.memory_gb / size->memory_gb - 1) > LIKE_MEMORY)
        om_import_note(import, found->line,
                       "the nodes of a type such as '%s' differ in size; it gets the least", name);
    *size = (om_node_size){MIN(size->slots, own.slots), fmin(size->memory_gb, own.memory_gb)};
    return machine;
}

typedef struct {
    om_import *import;
    const om_found_nodes *found;
    const char *machine;
    om_node_traits traits; /* whose machine is -1 until a node is taken */
} adder;

static bool add_node(const char *name, void *context)
{
    adder *state = context;
    om_import *import = state->import;
    if (om_names_add(&import->inventory.names, name) < import->inventory.nodes.count) {
        om_import_reject(import, state->found->line, "node '%s' came before, and that one stands",
                         name);
        return true;
    }
    if (state->traits.machine < 0)
        state->traits.machine = add_machine(import, state->machine, state->found);
    om_vector_push(import->inventory.nodes, state->traits);
    import->taken++;
    return true;
}

static bool check_nodes(om_import *import, const om_found_nodes *found)
{
    double count = 0;
    const char *fault = om_hostlist_count(found->names, &count);
    if (fault)
        return om_import_reject(import, found->line, "'%.60s' is not a node name or host list: %s",
                                found->names, fault);
    if (import->taken + import->rejected + count > OM_MAX_NODES)
        return om_import_fail(import, found->line, "'%.60s' makes more nodes than the limit of %d",
                              found->names, OM_MAX_NODES);
    return (found->slots >= 1 && found->slots <= OM_MAX_SLOTS && !(found->memory_gb > 1e9)) ||
           om_import_reject(import, found->line,
                            "node '%.60s' has %g whole CPUs and %g GB for tasks; a node has 1 to "
                            "%d slots, and at most 1e9 GB",
                            found->names, found->slots, found->memory_gb, OM_MAX_SLOTS);
}

void om_import_add_nodes(om_import *import, const om_found_nodes *found)
{
    if (!check_nodes(import, found))
        return;
    g_ptr_array_sort(found->labels, om_compare_texts);
    g_autofree char *machine = name_machine(import, found);
    g_autofree char *labels = join_labels(import, found);
    const char *rack = pick_label(found->labels, import->settings.rack_labels);
    rack = rack ? rack : "";
    const char *fault = *machine ? om_name_fault(machine) : "is empty";
    if (fault || (fault = om_name_fault(rack))) {
        om_import_reject(import, found->line, "node '%.60s': the name of its type or rack %s",
                         found->names, fault);
        return;
    }
    om_keys *texts = &import->inventory.texts;
    adder state = {import, found, machine, {.machine = -1, .state = found->state}};
    state.traits.labels = om_names_add(texts, labels);
    state.traits.rack = om_names_add(texts, rack);
    om_hostlist_expand(found->names, add_node, &state);
}
