/* A plan job by job, and task by task. */
#include "place/plan.h"

int om_plan_job_count(const om_plan *plan)
{
    return plan->received ? plan->received->jobs.count : plan->input->cluster.jobs.count;
}

om_plan_job om_plan_get_job(const om_plan *plan, int index)
{
    if (plan->received)
        return plan->received->jobs.at[index];
    const om_cluster *cluster = &plan->input->cluster;
    const om_job *job = &cluster->jobs.at[index];
    const om_job_audit *totals = &plan->audit.jobs[index];
    bool has_reason = plan->reasons && totals->placed < job->tasks;
    return (om_plan_job){.job = om_names_get(&cluster->job_names, index),
                         .app = om_names_get(&cluster->app_names, job->app),
                         .tasks = job->tasks,
                         .unplaced = job->tasks - totals->placed,
                         .mean_speed = job->tasks > 0 ? totals->speed_sum / job->tasks : NAN,
                         .slowest = totals->placed > 0 ? totals->slowest : NAN,
                         .reason = has_reason ? om_reason_text(plan->reasons[index]) : NULL,
                         .rule = has_reason ? om_rule_name(plan->reasons[index].rule) : NULL};
}

int om_plan_app_count(const om_plan *plan)
{
    return plan->received ? plan->received->apps.count
                          : om_keys_count(&plan->input->cluster.app_names);
}

om_plan_app om_plan_get_app(const om_plan *plan, int index)
{
    if (plan->received)
        return plan->received->apps.at[index];
    double speed = plan->average.app_speed[index];
    double random_speed = plan->baseline.app_speed ? plan->baseline.app_speed[index] : NAN;
    return (om_plan_app){om_names_get(&plan->input->cluster.app_names, index),
                         (int)plan->average.app_tasks[index], speed, random_speed,
                         speed / random_speed - 1};
}

bool om_plan_has_pins(const om_plan *plan)
{
    if (plan->received)
        return plan->received->has_pins;
    return plan->input->current && plan->input->current->has_pins;
}

static int run_length(const om_plan *plan, const om_task_run *run)
{
    if (run->group < 0)
        return om_plan_get_job(plan, run->job).unplaced;
    return plan->placement.groups.at[run->group].nodes *
           plan->placement.shares.at[run->share].count;
}

/* A counting sort of the placement's shares by job, with each job's unplaced tasks after them. */
static void index_tasks(om_plan *plan)
{
    const om_layout *placement = &plan->placement;
    const om_cluster *cluster = &plan->input->cluster;
    g_autofree int *next = g_new0(int, cluster->jobs.count + 1);
    for (int i = 0; i < placement->shares.count; i++)
        next[placement->shares.at[i].id + 1]++;
    for (int j = 0; j < cluster->jobs.count; j++)
        next[j + 1] += next[j] + (plan->audit.jobs[j].placed < cluster->jobs.at[j].tasks);

    int count = next[cluster->jobs.count];
    om_task_run *runs = plan->runs = g_new0(om_task_run, count + 1);
    plan->run_count = count;
    for (int g = 0; g < placement->groups.count; g++) {
        const om_group *group = &placement->groups.at[g];
        for (int i = group->first_share; i < group->first_share + group->size; i++)
            runs[next[placement->shares.at[i].id]++] =
                (om_task_run){0, 0, placement->shares.at[i].id, g, i};
    }
    for (int j = 0; j < cluster->jobs.count; j++)
        if (plan->audit.jobs[j].placed < cluster->jobs.at[j].tasks)
            runs[next[j]] = (om_task_run){0, 0, j, -1, -1};

    runs[count] = (om_task_run){.job = -1};
    for (int r = 1; r <= count; r++) {
        int length = run_length(plan, &runs[r - 1]);
        runs[r].first_task = runs[r - 1].first_task + length;
        runs[r].first_in_job =
            runs[r].job == runs[r - 1].job ? runs[r - 1].first_in_job + length : 0;
    }
}

static const om_task_run *find_run(om_plan *plan, int task)
{
    const om_task_run *runs = plan->runs;
    int low = runs[plan->last_run].first_task <= task ? plan->last_run : 0;
    int high = plan->run_count;
    if (low + 2 <= high && task < runs[low + 2].first_task)
        high = low + 2;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        *(runs[middle].first_task <= task ? &low : &high) = middle;
    }
    plan->last_run = low;
    return &runs[low];
}

/* With a current placement tasks are not interchangeable: each keeps its number, and its node if it
 * can. */
static void follow_transition(const om_plan *plan, int index, om_plan_task *task)
{
    const om_seating *after = &plan->transition->after;
    const om_roster *current = plan->input->current;
    int node = after->node[index];
    task->task = current->number[index];
    if (node < 0)
        return;
    task->node = om_names_get(&plan->input->cluster.node_names, node);
    task->mhz = om_profile_mhz(&plan->input->profile, after->setting[node]);
    task->speed = after->speed[index];
    task->pinned = current->pinned[index] && current->node[index] == node;
}

om_plan_task om_plan_get_task(om_plan *plan, int index)
{
    if (plan->received)
        return index < plan->received->tasks.count ? plan->received->tasks.at[index]
                                                   : (om_plan_task){.speed = NAN};
    if (!plan->runs)
        index_tasks(plan);
    const om_task_run *run = find_run(plan, index);
    const om_cluster *cluster = &plan->input->cluster;
    int offset = index - run->first_task;
    om_plan_task task = {.job = om_names_get(&cluster->job_names, run->job),
                         .task = run->first_in_job + offset,
                         .speed = NAN};
    if (plan->transition)
        follow_transition(plan, index, &task);
    if (plan->transition ? !task.node : run->group < 0)
        task.reason = om_plan_get_job(plan, run->job).reason;
    if (plan->transition || run->group < 0)
        return task;
    const om_group *group = &plan->placement.groups.at[run->group];
    int node = group->first_node + offset / plan->placement.shares.at[run->share].count;
    task.node = om_names_get(&cluster->node_names, node);
    task.mhz = om_profile_mhz(&plan->input->profile, group->setting);
    task.speed = plan->audit.speeds[run->share];
    return task;
}
