#include "place/pose.h"

#include "base/buckets.h"
#include "place/roster_layout.h"

typedef struct {
    om_posed *posed;
    const om_cluster *cluster;
    om_pose_options options;
    int *site_of_labels;
    int *locality; /* of each node; NULL if no job prefers any */
    bool counts_racks;
    om_ints pinned; /* for each share of the current placement */
    int next_group;
} poser;

static void find_sites(poser *state)
{
    const om_cluster *cluster = state->cluster;
    int count = om_keys_count(&cluster->requirements);
    g_autofree bool *suits = g_new0(bool, count + 1);
    state->site_of_labels = g_new0(int, om_keys_count(&cluster->label_sets));
    for (int labels = 0; labels < om_keys_count(&cluster->label_sets); labels++) {
        for (int r = 0; r < count; r++)
            suits[r] = om_cluster_suits(cluster, labels, r);
        state->site_of_labels[labels] = om_keys_add(&state->posed->geography.sites, suits, count);
    }
}

static void find_localities(poser *state)
{
    const om_keys *preferences = &state->cluster->preferences;
    om_keys *localities = &state->posed->geography.localities;
    int node_count = om_keys_count(&state->cluster->node_names);
    om_keys_add(localities, "", 0);
    if (om_keys_count(preferences) == 0)
        return;
    g_auto(om_buckets) by_node = {0};
    for (int p = 0; p < om_keys_count(preferences); p++) {
        int count = 0;
        const int *nodes = om_keys_ints(preferences, p, &count);
        for (int i = 0; i < count; i++)
            om_buckets_put(&by_node, nodes[i], p);
    }
    om_buckets_sort(&by_node, node_count);
    state->locality = g_new0(int, node_count);
    for (int node = 0; node < node_count; node++)
        state->locality[node] = om_keys_add(localities, om_buckets_get(&by_node, node),
                                            om_buckets_size(&by_node, node) * sizeof(int));
}

static om_node_class empty_nodes_like(const poser *state, om_node_kind kind)
{
    return (om_node_class){.machine = kind.machine,
                           .state = kind.state,
                           .site = state->site_of_labels[kind.labels],
                           .rack = state->counts_racks ? kind.rack : -1,
                           .setting = -1};
}

static void add_residents(poser *state, om_node_class *node, const om_group *group)
{
    om_problem *problem = &state->posed->problem;
    node->first_resident = problem->residents.count;
    for (int i = group->first_share; i < group->first_share + group->size && node->state != OM_DOWN;
         i++) {
        om_share share = state->posed->current.shares.at[i];
        om_resident resident = {share.id, share.count, state->pinned.at[i]};
        if (state->options.only_fixed_residents && node->state == OM_UP)
            resident.count = resident.pinned;
        if (resident.count > 0)
            om_vector_push(problem->residents, resident);
    }
    node->resident_count = problem->residents.count - node->first_resident;
    node->setting = node->resident_count > 0 ? group->setting : -1;
}

/* Adds nodes up to `end`, in a class for each stretch with one locality. */
static void add_nodes(poser *state, om_node_class like, int first, int end)
{
    om_problem *problem = &state->posed->problem;
    while (first < end) {
        like.first_node = first;
        like.locality = state->locality ? state->locality[first] : 0;
        first = state->locality ? first + 1 : end;
        while (first < end && state->locality[first] == like.locality)
            first++;
        like.nodes = first - like.first_node;
        om_vector_push(problem->nodes, like);
    }
}

static void add_range(poser *state, const om_node_range *range)
{
    const om_layout *current = &state->posed->current;
    om_node_class empty = empty_nodes_like(state, range->kind);
    int next = range->first_node;
    int end = next + range->node_count;
    for (; state->pinned.at && state->next_group < current->groups.count; state->next_group++) {
        const om_group *group = &current->groups.at[state->next_group];
        if (group->first_node >= end)
            break;
        om_node_class busy = empty;
        add_residents(state, &busy, group);
        if (busy.resident_count == 0)
            continue;
        add_nodes(state, empty, next, group->first_node);
        next = group->first_node + group->nodes;
        add_nodes(state, busy, group->first_node, next);
    }
    add_nodes(state, empty, next, end);
}

static int count_lost_tasks(const om_input *input, const om_layout *current)
{
    int lost = 0;
    for (int i = 0; i < input->current->strays.count; i++)
        lost += input->current->strays.at[i].task >= 0;
    for (int g = 0; g < current->groups.count; g++) {
        const om_group *group = &current->groups.at[g];
        if (om_cluster_is_down(&input->cluster, group->first_node))
            lost += group->nodes *
                    om_shares_total(current->shares.at + group->first_share, group->size);
    }
    return lost;
}

static void pose_nodes(om_posed *posed, const om_input *input, om_pose_options options)
{
    const om_cluster *cluster = &input->cluster;
    poser state = {.posed = posed, .cluster = cluster, .options = options};
    for (int r = 0; r < cluster->rules.count; r++)
        state.counts_racks |= cluster->rules.at[r].max_per_rack < G_MAXINT;
    find_sites(&state);
    find_localities(&state);
    if (input->current)
        om_roster_layout(input, input->current, &posed->current, &state.pinned);
    for (int r = 0; r < cluster->node_ranges.count; r++)
        add_range(&state, &cluster->node_ranges.at[r]);
    if (options.extra_like) {
        om_node_kind kind = options.extra_like->kind;
        om_node_class extra =
            empty_nodes_like(&state, (om_node_kind){kind.machine, OM_UP, kind.labels, kind.rack});
        extra.nodes = 1;
        om_vector_push(posed->problem.nodes, extra);
    }
    posed->problem.terms.is_replan = posed->problem.residents.count > 0;
    if (input->current && !options.only_fixed_residents)
        posed->problem.terms.lost_tasks = count_lost_tasks(input, &posed->current);
    g_free(state.site_of_labels);
    g_free(state.locality);
    g_free(state.pinned.at);
}

void om_pose(om_posed *posed, const om_rates *rates, const om_plan_settings *settings,
             om_pose_options options)
{
    const om_cluster *cluster = &rates->input->cluster;
    om_problem *problem = &posed->problem;
    *posed = (om_posed){.problem.terms =
                            om_terms_new(rates, settings->power_cap_watts, settings->power_down)};
    problem->terms.rules = cluster->rules.at;
    problem->terms.geography = &posed->geography;
    pose_nodes(posed, rates->input, options);
    om_task_class *tasks = om_vector_extend(problem->tasks, cluster->jobs.count);
    for (int j = 0; j < cluster->jobs.count; j++) {
        const om_job *job = &cluster->jobs.at[j];
        double unit = settings->objective == OM_OBJECTIVE_IPS ? rates->best_rate[job->app] : 1;
        tasks[j] = (om_task_class){.shape = {job->min_speed, job->app, job->rules},
                                   .tasks = job->tasks,
                                   .worth = job->weight * unit};
    }
    om_problem_count_levels(problem, 1);
    posed->worth_unit = om_problem_scale_worths(problem);
}

void om_posed_clear(om_posed *posed)
{
    om_problem_clear(&posed->problem);
    om_keys_clear(&posed->geography.sites);
    om_keys_clear(&posed->geography.localities);
    om_layout_clear(&posed->current);
}

bool om_pose_priorities(om_problem *problem)
{
    const om_cluster *cluster = &problem->terms.rates->input->cluster;
    g_autofree double *priorities = g_new(double, cluster->jobs.count + 1);
    for (int j = 0; j < cluster->jobs.count; j++)
        priorities[j] = cluster->jobs.at[j].priority;
    qsort(priorities, cluster->jobs.count, sizeof *priorities, om_compare_falling);
    int count = 0;
    for (int j = 0; j < cluster->jobs.count; j++)
        if (count == 0 || priorities[j] != priorities[count - 1])
            priorities[count++] = priorities[j];
    if (count <= 1)
        return false;

    for (int j = 0; j < cluster->jobs.count; j++) {
        const double *found = bsearch(&cluster->jobs.at[j].priority, priorities, count,
                                      sizeof *priorities, om_compare_falling);
        problem->tasks.at[j].level = (int)(found - priorities);
    }
    om_problem_count_levels(problem, count);
    return true;
}

void om_pose_name_nodes(const om_problem *problem, om_layout *layout)
{
    g_auto(om_buckets) by_class = {0};
    for (int g = 0; g < layout->groups.count; g++)
        om_buckets_put(&by_class, layout->groups.at[g].node_class, g);
    om_buckets_sort(&by_class, problem->nodes.count);

    layout->groups.capacity = layout->groups.count + 1;
    om_group *sorted = g_new0(om_group, layout->groups.capacity);
    for (int i = 0; i < layout->groups.count; i++) {
        sorted[i] = layout->groups.at[by_class.items[i]];
        bool follows = i > 0 && sorted[i - 1].node_class == sorted[i].node_class;
        sorted[i].first_node = follows ? sorted[i - 1].first_node + sorted[i - 1].nodes
                                       : problem->nodes.at[sorted[i].node_class].first_node;
    }
    g_free(layout->groups.at);
    layout->groups.at = sorted;
}
