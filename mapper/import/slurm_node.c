#include "import/slurm_node.h"

#include "base/hostlist.h"

static const char *const KEYS[] = {
    [OM_SLURM_NODE_NAME] = "NodeName",
    [OM_SLURM_DOWN_NODES] = "DownNodes",
    [OM_SLURM_CPUS] = "CPUs",
    [OM_SLURM_PROCS] = "Procs",
    [OM_SLURM_CPU_TOTAL] = "CPUTot",
    [OM_SLURM_CPU_EFFECTIVE] = "CPUEfctv",
    [OM_SLURM_BOARDS] = "Boards",
    [OM_SLURM_SOCKETS] = "Sockets",
    [OM_SLURM_SOCKETS_PER_BOARD] = "SocketsPerBoard",
    [OM_SLURM_CORES_PER_SOCKET] = "CoresPerSocket",
    [OM_SLURM_THREADS_PER_CORE] = "ThreadsPerCore",
    [OM_SLURM_KEPT_CORES] = "CoreSpecCount",
    [OM_SLURM_KEPT_CPUS] = "CpuSpecList",
    [OM_SLURM_MEMORY] = "RealMemory",
    [OM_SLURM_KEPT_MEMORY] = "MemSpecLimit",
    [OM_SLURM_FEATURE] = "Feature",
    [OM_SLURM_FEATURES] = "Features",
    [OM_SLURM_ACTIVE_FEATURES] = "ActiveFeatures",
    [OM_SLURM_RESOURCES] = "Gres",
    [OM_SLURM_PARTITIONS] = "Partitions",
    [OM_SLURM_STATE] = "State",
};

/* Slurm wakes a node that it powered down when it has work for it, so that one is up. */
static const char *const STATES[] = {
    [OM_UP] = " IDLE ALLOCATED ALLOC MIXED COMPLETING UNKNOWN CLOUD PLANNED POWERED_DOWN POWER "
              "POWERING_UP POWER_UP DYNAMIC DYNAMIC_NORM DYNAMIC_FUTURE ",
    [OM_DRAIN] = " DRAIN DRAINED DRAINING FAIL FAILING MAINT MAINTENANCE RESERVED REBOOT "
                 "REBOOT_REQUESTED POWER_DOWN POWERING_DOWN BLOCKED PERFCTRS ",
    [OM_DOWN] = " DOWN FUTURE NOT_RESPONDING INVAL INVALID_REG ERROR REBOOT_ISSUED ",
};

static const char BLANKS[] = " \t";

void om_slurm_node_clear(om_slurm_node *node)
{
    for (int key = 0; key < OM_SLURM_KEY_COUNT; key++)
        g_free(node->values[key]);
    *node = (om_slurm_node){0};
}

/* The older names of keys mean the same, also where one replaces a default. */
static int find_key(const char *text, size_t length)
{
    for (int key = 0; key < OM_SLURM_KEY_COUNT; key++)
        if (g_ascii_tolower(*text) == g_ascii_tolower(*KEYS[key]) && strlen(KEYS[key]) == length &&
            g_ascii_strncasecmp(text, KEYS[key], length) == 0)
            return key == OM_SLURM_PROCS     ? OM_SLURM_CPUS
                   : key == OM_SLURM_FEATURE ? OM_SLURM_FEATURES
                                             : key;
    return -1;
}

void om_slurm_node_parse(om_slurm_node *node, const char *text, bool is_configuration)
{
    while (*(text += strspn(text, BLANKS))) {
        size_t length = strcspn(text, " \t=");
        int key = find_key(text, length);
        text += length;
        text += is_configuration ? strspn(text, BLANKS) : 0;
        if (*text != '=')
            continue;
        text += 1 + (is_configuration ? strspn(text + 1, BLANKS) : 0);
        bool is_quoted = *text == '"' && strchr(text + 1, '"');
        text += is_quoted;
        length = strcspn(text, is_quoted ? "\"" : BLANKS);
        if (key >= 0 && !node->values[key])
            node->values[key] = g_strndup(text, length);
        text += length + is_quoted;
    }
}

bool om_slurm_read_state(const char *text, om_node_state *state)
{
    /* Older versions put a sign after the state, in place of a flag. */
    *state = strpbrk(text, "*^") ? OM_DOWN : strpbrk(text, "$@!%") ? OM_DRAIN : OM_UP;
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_auto(GStrv) words = g_strsplit_set(upper, "+*^$@!%~#-", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *spaced = g_strconcat(" ", *word, " ", NULL);
        om_node_state found = OM_UP;
        while (found <= OM_DOWN && !strstr(STATES[found], spaced))
            found++;
        /* Versions add flags, which leave the state before them true. */
        if (found > OM_DOWN && word == words)
            return false;
        *state = found <= OM_DOWN ? MAX(*state, found) : *state;
    }
    return *words != NULL;
}

/* NaN if it is not a whole number. */
static double get_count(const om_slurm_node *node, om_slurm_key key, double fallback)
{
    const char *text = node->values[key];
    return !text ? fallback : text[strspn(text, "0123456789")] ? NAN : om_import_number(text);
}

static double count_kept_cpus(const om_slurm_node *node, double threads)
{
    if (!node->values[OM_SLURM_KEPT_CPUS])
        return get_count(node, OM_SLURM_KEPT_CORES, 0) * threads;
    g_autofree char *list = g_strdup_printf("[%s]", node->values[OM_SLURM_KEPT_CPUS]);
    double count = 0;
    return om_hostlist_count(list, &count) ? NAN : count;
}

static double count_slots(const om_slurm_node *node)
{
    double threads = get_count(node, OM_SLURM_THREADS_PER_CORE, 1);
    double sockets =
        get_count(node, OM_SLURM_SOCKETS_PER_BOARD, get_count(node, OM_SLURM_SOCKETS, 1));
    double cores = get_count(node, OM_SLURM_BOARDS, 1) * sockets *
                   get_count(node, OM_SLURM_CORES_PER_SOCKET, 1);
    double cpus =
        get_count(node, OM_SLURM_CPU_TOTAL, get_count(node, OM_SLURM_CPUS, cores * threads));
    return get_count(node, OM_SLURM_CPU_EFFECTIVE,
                     cpus - count_kept_cpus(node, cpus == cores ? 1 : threads));
}

static GStrv split_items(const char *list)
{
    return g_strsplit(!list || strcmp(list, "(null)") == 0 ? "" : list, ",", -1);
}

/* From name[:type][:no_consume][:count][(sockets)] come the labels name and name:type. */
static void add_resources(const char *list, GPtrArray *labels, GString *accelerators)
{
    g_auto(GStrv) items = split_items(list);
    for (char **item = items; *item; item++) {
        (*item)[strcspn(*item, "(")] = '\0';
        g_auto(GStrv) parts = g_strsplit(*item, ":", -1);
        if (!g_ascii_isalpha(**item))
            continue; /* the rest of a list of sockets */
        const char *last = parts[g_strv_length(parts) - 1];
        bool has_count = g_ascii_isdigit(*last) && !last[strspn(last, "0123456789KMGTP")];
        bool has_type =
            parts[1] && (parts[1] != last || !has_count) && strcmp(parts[1], "no_consume") != 0;
        if (strcmp(last, "0") == 0)
            continue;
        g_ptr_array_add(labels, g_strdup(parts[0]));
        if (has_type)
            g_ptr_array_add(labels, g_strconcat(parts[0], ":", parts[1], NULL));
        if (strcmp(parts[0], "gpu") == 0)
            g_string_append_printf(accelerators, "-%sx%s", has_count ? last : "1", parts[has_type]);
    }
}

static void add_labels(GPtrArray *labels, const char *prefix, const char *list)
{
    g_auto(GStrv) items = split_items(list);
    for (char **item = items; *item; item++)
        g_ptr_array_add(labels, g_strconcat(prefix, g_strstrip(*item), NULL));
}

void om_slurm_node_add(om_import *import, const om_slurm_node *node)
{
    char *const *values = node->values;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) accelerators = g_string_new(NULL);
    add_labels(
        labels, "",
        values[values[OM_SLURM_ACTIVE_FEATURES] ? OM_SLURM_ACTIVE_FEATURES : OM_SLURM_FEATURES]);
    add_labels(labels, "partition=", values[OM_SLURM_PARTITIONS]);
    add_resources(values[OM_SLURM_RESOURCES], labels, accelerators);

    /* RealMemory is 1 where nobody set it. */
    double megabytes = get_count(node, OM_SLURM_MEMORY, 1);
    double kept = get_count(node, OM_SLURM_KEPT_MEMORY, 0);
    om_found_nodes found = {.names = values[OM_SLURM_NODE_NAME],
                            .line = node->line,
                            .slots = count_slots(node),
                            .memory_gb = megabytes > 1 ? fmax(megabytes - kept, 0) / 1024 : NAN,
                            .accelerators = accelerators->str,
                            .labels = labels};
    if (isnan(found.slots + megabytes + kept))
        om_import_reject(import, node->line,
                         "node '%.60s': a count of its CPUs or memory is not a whole number",
                         found.names);
    else if (values[OM_SLURM_STATE] && !om_slurm_read_state(values[OM_SLURM_STATE], &found.state))
        om_import_reject(import, node->line, "node '%.60s': '%.40s' is not a known state",
                         found.names, values[OM_SLURM_STATE]);
    else
        om_import_add_nodes(import, &found);
}
