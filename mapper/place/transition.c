#include "place/transition.h"

#include "base/buckets.h"

const char *const om_action_names[] = {"stop", "move", "start", "clock", NULL};

typedef struct {
    int node;
    double speed;
} vacancy;

typedef struct {
    const om_cluster *cluster;
    const om_roster *current;
    om_buckets residents; /* tasks by their current node */
    OM_VECTOR(vacancy) vacancies;
    om_buckets vacancies_by_job;
} seater;

static om_seating seating_new(const om_cluster *cluster)
{
    return (om_seating){om_ints_filled(cluster->task_count, -1),
                        g_new0(double, cluster->task_count + 1),
                        om_ints_filled(om_keys_count(&cluster->node_names), -1)};
}

static void seating_clear(om_seating *seating)
{
    g_free(seating->node);
    g_free(seating->speed);
    g_free(seating->setting);
}

/* Seats the job's tasks that are on this node now, the pinned first, and notes the places left. */
static void seat_share(seater *state, om_seating *seating, int node, om_share share, double speed)
{
    const om_job *job = &state->cluster->jobs.at[share.id];
    const int *residents = om_buckets_get(&state->residents, node);
    for (int pinned = state->current->has_pins; pinned >= 0; pinned--) {
        for (int i = 0; i < om_buckets_size(&state->residents, node) && share.count > 0; i++) {
            int task = residents[i];
            if (task < job->first_task || task >= job->first_task + job->tasks ||
                state->current->pinned[task] != pinned)
                continue;
            seating->node[task] = node;
            seating->speed[task] = speed;
            share.count--;
        }
    }
    for (; share.count > 0; share.count--) {
        om_buckets_put(&state->vacancies_by_job, share.id, state->vacancies.count);
        om_vector_push(state->vacancies, (vacancy){node, speed});
    }
}

static void seat_residents(seater *state, om_seating *seating, om_audited source)
{
    for (int g = 0; g < source.placement->groups.count; g++) {
        const om_group *group = &source.placement->groups.at[g];
        if (om_cluster_is_down(state->cluster, group->first_node))
            continue;
        for (int node = group->first_node; node < group->first_node + group->nodes; node++) {
            seating->setting[node] = group->setting;
            for (int i = group->first_share; i < group->first_share + group->size; i++)
                seat_share(state, seating, node, source.placement->shares.at[i],
                           source.audit->speeds[i]);
        }
    }
}

/* Running tasks get the open places first, then those lost with a node, then those that waited. */
static int claim(const om_transition *transition, int task)
{
    return transition->before.node[task] >= 0            ? 0
           : transition->input->current->node[task] >= 0 ? 1
                                                         : 2;
}

static void take_place(const seater *state, om_transition *transition, int j, int task,
                       vacancy place, om_audit *audit)
{
    transition->after.node[task] = place.node;
    transition->after.speed[task] = place.speed;
    if (om_cluster_range_of(state->cluster, place.node)->kind.state == OM_DRAIN)
        om_audit_flag(audit, OM_RULE_STATE, &(om_group){.first_node = place.node, .nodes = 1}, j,
                      "the node is draining, and takes nothing new");
}

/* Tasks that can move within their rack do, so that no rack passes its limit on the way. Returns
 * how many do; the places still open are listed after that many. */
static int seat_within_racks(const seater *state, om_transition *transition, int j, om_audit *audit)
{
    const om_job *job = &state->cluster->jobs.at[j];
    int *open = om_buckets_get(&state->vacancies_by_job, j);
    int taken = 0;
    for (int task = job->first_task; task < job->first_task + job->tasks; task++) {
        if (transition->after.node[task] >= 0 || transition->before.node[task] < 0)
            continue;
        int rack = om_cluster_range_of(state->cluster, transition->before.node[task])->kind.rack;
        for (int i = taken; i < om_buckets_size(&state->vacancies_by_job, j) && rack >= 0; i++) {
            vacancy place = state->vacancies.at[open[i]];
            if (om_cluster_range_of(state->cluster, place.node)->kind.rack == rack) {
                take_place(state, transition, j, task, place, audit);
                open[i] = open[taken++];
                break;
            }
        }
    }
    return taken;
}

static void seat_others(const seater *state, om_transition *transition, int j, om_audit *audit)
{
    const om_job *job = &state->cluster->jobs.at[j];
    const int *open = om_buckets_get(&state->vacancies_by_job, j);
    int count = om_buckets_size(&state->vacancies_by_job, j);
    int next = count > 0 && om_cluster_rules(state->cluster, j)->max_per_rack < G_MAXINT
                   ? seat_within_racks(state, transition, j, audit)
                   : 0;
    for (int turn = 0; turn < 3; turn++)
        for (int task = job->first_task; task < job->first_task + job->tasks && next < count;
             task++)
            if (transition->after.node[task] < 0 && claim(transition, task) == turn)
                take_place(state, transition, j, task, state->vacancies.at[open[next++]], audit);
}

static void count_changes(om_transition *transition, int j, om_audit *audit)
{
    const om_cluster *cluster = &transition->input->cluster;
    const om_job *job = &cluster->jobs.at[j];
    om_change_summary *summary = &transition->changes.summary;
    om_slower_job slower = {0};
    for (int task = job->first_task; task < job->first_task + job->tasks; task++) {
        int from = transition->before.node[task];
        int to = transition->after.node[task];
        summary->starts += from < 0 && to >= 0;
        summary->stops += from >= 0 && to < 0;
        summary->moves += from >= 0 && to >= 0 && from != to;
        if (from >= 0 && from != to && transition->input->current->pinned[task])
            om_audit_flag(audit, OM_RULE_PINNED, &(om_group){.first_node = from, .nodes = 1}, j,
                          "task %d is pinned there", transition->input->current->number[task]);
        if (transition->after.speed[task] < transition->before.speed[task] - OM_CHECK_TOLERANCE) {
            slower.tasks++;
            slower.speed_before += transition->before.speed[task];
            slower.speed_after += transition->after.speed[task];
        }
    }
    summary->slower_tasks += slower.tasks;
    if (slower.tasks > 0)
        om_vector_push(transition->slower,
                       (om_slower_job){om_names_get(&cluster->job_names, j), slower.tasks,
                                       slower.speed_before / slower.tasks,
                                       slower.speed_after / slower.tasks});
}

static int compare_losses(const void *a, const void *b)
{
    const om_slower_job *x = a;
    const om_slower_job *y = b;
    int order = OM_COMPARE(x->speed_after / x->speed_before, y->speed_after / y->speed_before);
    return order ? order : strcmp(x->job, y->job);
}

int om_transition_clock_step(const om_transition *transition, int node)
{
    const om_setting *settings = transition->input->profile.settings.at;
    int from = transition->before.setting[node];
    int to = transition->after.setting[node];
    if (from < 0 || to < 0)
        return 0;
    /* A node may be at a clock that its type does not have. */
    int given = transition->input->current->mhz[node];
    return settings[to].mhz -
           (om_clock_is_off(given, settings[from].mhz) ? given : settings[from].mhz);
}

static void sum_up(om_transition *transition, om_audited before, om_audited after)
{
    om_change_summary *summary = &transition->changes.summary;
    const om_roster *current = transition->input->current;
    transition->departures = summary->moves + summary->stops;
    for (int i = 0; i < current->strays.count; i++)
        summary->stops += current->strays.at[i].task < 0;
    for (int node = 0; node < om_keys_count(&transition->input->cluster.node_names); node++)
        summary->clock_changes += om_transition_clock_step(transition, node) != 0;
    summary->value_before = before.audit->summary.value;
    summary->gain = om_summary_gain(&after.audit->summary, summary->value_before);
    om_vector_sort(transition->slower, compare_losses);
    transition->changes.slower = transition->slower.at;
    transition->changes.slower_count = transition->slower.count;
}

om_transition *om_transition_new(const om_input *input, om_audited before, om_audited after,
                                 double max_moves)
{
    const om_cluster *cluster = &input->cluster;
    om_transition *transition = g_new(om_transition, 1);
    *transition = (om_transition){
        .input = input, .before = seating_new(cluster), .after = seating_new(cluster)};
    seater state = {.cluster = cluster, .current = input->current};
    for (int task = 0; task < cluster->task_count; task++)
        if (input->current->node[task] >= 0)
            om_buckets_put(&state.residents, input->current->node[task], task);
    om_buckets_sort(&state.residents, om_keys_count(&cluster->node_names));
    seat_residents(&state, &transition->before, before);
    seat_residents(&state, &transition->after, after);
    om_buckets_sort(&state.vacancies_by_job, cluster->jobs.count);
    for (int j = 0; j < cluster->jobs.count; j++) {
        seat_others(&state, transition, j, after.audit);
        count_changes(transition, j, after.audit);
    }
    sum_up(transition, before, after);
    if (transition->departures > max_moves)
        om_audit_flag(after.audit, OM_RULE_MAX_MOVES, NULL, -1,
                      "%d tasks leave their nodes, and %.0f may", transition->departures,
                      max_moves);
    om_buckets_clear(&state.residents);
    om_buckets_clear(&state.vacancies_by_job);
    g_free(state.vacancies.at);
    return transition;
}

void om_transition_free(om_transition *transition)
{
    if (!transition)
        return;
    seating_clear(&transition->before);
    seating_clear(&transition->after);
    g_free(transition->steps.at);
    g_free(transition->slower.at);
    g_free(transition);
}
