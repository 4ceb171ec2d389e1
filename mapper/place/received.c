#include "place/plan.h"

om_plan *om_plan_new_received(void)
{
    om_plan *plan = g_new0(om_plan, 1);
    plan->notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(plan->notes, NULL);
    plan->received = g_new0(om_received, 1);
    plan->received->texts = g_string_chunk_new(1 << 16);
    return plan;
}

void om_received_finish(om_received *received)
{
    for (int g = 0, first = 0; g < received->groups.count; g++) {
        received->groups.at[g].members = received->members.at + first;
        first += received->groups.at[g].member_count;
    }
    for (int j = 0, t = 0; j < received->jobs.count; j++) {
        for (int i = 0; i < received->jobs.at[j].tasks && t < received->tasks.count; i++) {
            om_plan_task *task = &received->tasks.at[t++];
            task->reason = task->node ? NULL : received->jobs.at[j].reason;
            received->has_pins |= task->pinned;
        }
    }
    received->changes =
        (om_changes){received->changes.summary, received->steps.at, received->steps.count,
                     received->slower.at, received->slower.count};
}

void om_received_free(om_received *received)
{
    if (!received)
        return;
    g_free(received->jobs.at);
    g_free(received->apps.at);
    g_free(received->groups.at);
    g_free(received->members.at);
    g_free(received->tasks.at);
    g_free(received->steps.at);
    g_free(received->slower.at);
    g_string_chunk_free(received->texts);
    g_free(received);
}
