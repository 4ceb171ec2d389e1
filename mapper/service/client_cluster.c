/* The client's calls that report machine types and nodes. */
#include <math.h>

#include "base/hostlist.h"
#include "cluster/cluster.h"
#include "oppmap/v1/mapper.pb-c.h"
#include "service/client_call.h"

/* Well inside the service's limits, since it answers nobody else while it reads a report. */
enum {
    REPORT_BYTES = 1 << 20,
    REPORT_NAMES = 100000
};

static void take_names(om_client *client, const void *message, void *names)
{
    (void)client;
    const Oppmap__V1__ReportMachinesResponse *reply = message;
    for (size_t i = 0; i < reply->n_machines; i++)
        om_names_add(names, reply->machines[i]);
}

bool om_client_add_machines(om_client *client, const om_machine_row *rows, int count,
                            om_stored *stored, om_error *error)
{
    const char *path = "/oppmap.v1.Mapper/ReportMachines";
    g_autoptr(om_arena) arena = om_arena_new();
    g_auto(om_keys) known = {0};
    om_receiver lister = {client, &oppmap__v1__report_machines_response__descriptor, take_names,
                          &known};
    Oppmap__V1__ReportMachinesRequest request = OPPMAP__V1__REPORT_MACHINES_REQUEST__INIT;
    if (!om_client_call(path, &request, 0, lister, error))
        return false;
    request.machines = om_arena_allocate(arena, count, sizeof(void *));
    for (const om_machine_row *row = rows; row < rows + count; row++) {
        if (om_names_find(&known, row->machine) >= 0)
            continue;
        Oppmap__V1__Machine *machine = om_arena_message(arena, &oppmap__v1__machine__descriptor);
        machine->machine = (char *)row->machine;
        machine->slots = row->slots;
        machine->memory_gb = row->memory_gb;
        if (isfinite(row->memory_gb))
            machine->has_memory_gb_case = OPPMAP__V1__MACHINE__HAS_MEMORY_GB_MEMORY_GB;
        request.machines[request.n_machines++] = machine;
    }
    if (!om_client_call(path, &request, 0, lister, error))
        return false;
    stored->added += (int)request.n_machines;
    stored->known += count - (int)request.n_machines;
    return true;
}

/* NULL if its state has no such name. */
static Oppmap__V1__Node *to_message(om_arena *arena, const om_node_row *row)
{
    Oppmap__V1__Node *node = om_arena_message(arena, &oppmap__v1__node__descriptor);
    g_auto(GStrv) labels = g_strsplit(row->labels, "&", -1);
    node->node = (char *)row->node;
    node->machine = (char *)row->machine;
    node->rack = (char *)row->rack;
    node->n_labels = g_strv_length(labels);
    node->labels = om_arena_allocate(arena, node->n_labels, sizeof *node->labels);
    for (size_t i = 0; i < node->n_labels; i++)
        node->labels[i] = om_arena_copy_text(arena, labels[i]);
    for (int state = 0; om_node_state_names[state]; state++)
        if (strcmp(row->state, om_node_state_names[state]) == 0)
            node->state = OPPMAP__V1__NODE_STATE__NODE_STATE_UP + state;
    return node->state ? node : NULL;
}

static void take_nothing(om_client *client, const void *reply, void *result)
{
    (void)client;
    (void)reply;
    (void)result;
}

bool om_client_report_nodes(om_client *client, const om_node_row *rows, int count,
                            om_stored *stored, om_error *error)
{
    for (int next = 0; next < count;) {
        g_autoptr(om_arena) arena = om_arena_new();
        g_autoptr(GPtrArray) nodes = g_ptr_array_new();
        size_t bytes = 0;
        for (double names = 0; next < count && bytes < REPORT_BYTES && names < REPORT_NAMES;
             next++) {
            Oppmap__V1__Node *node = to_message(arena, &rows[next]);
            if (!node)
                return om_fail_at(error, (om_location){"nodes[]", next + 1, 0, "state"},
                                  "'%.40s' is not one of up, drain, down", rows[next].state);
            double listed = 0;
            om_hostlist_count(node->node, &listed);
            names += listed;
            bytes += protobuf_c_message_get_packed_size(&node->base);
            g_ptr_array_add(nodes, node);
        }
        Oppmap__V1__ReportNodesRequest request = OPPMAP__V1__REPORT_NODES_REQUEST__INIT;
        request.nodes = (Oppmap__V1__Node **)nodes->pdata;
        request.n_nodes = nodes->len;
        if (!om_client_call("/oppmap.v1.Mapper/ReportNodes", &request, 0,
                            (om_receiver){client, &oppmap__v1__report_nodes_response__descriptor,
                                          take_nothing, NULL},
                            error))
            return false;
        stored->added += (int)nodes->len;
    }
    return true;
}
