/* The order in which jobs are owed slots.
 *
 * A claim is in the unit of scores, so that the two can be added. It falls as a job holds more than
 * others for its weight, and it is lower the later the job's last turn was. Scores are bounded and
 * turns are not, so a job that waits outranks every newcomer in the end. */
#include "place/online/reserve.h"

/* Holding twice its share costs a job about 0.4 times this. */
static const double SHARE_PULL = 1;

/* What a job's claim gains on others' while every slot in the cluster is handed out once. */
static const double CLAIM_PER_TURNOVER = 0.25;

double om_job_claim(const om_placer *placer, const om_live_job *job)
{
    double share = MAX(placer->totals.slots, 1) * om_kind_weight(job->kind) /
                   MAX(placer->active_weight, om_kind_weight(job->kind));
    return -SHARE_PULL * log1p((double)job->placed * job->kind->rules.slots / share) - job->turn;
}

static int compare_jobs(const void *a, const void *b, void *unused)
{
    (void)unused;
    const om_live_job *x = a;
    const om_live_job *y = b;
    return x->claim != y->claim ? OM_COMPARE(y->claim, x->claim) : OM_COMPARE(x->ticket, y->ticket);
}

static int compare_kinds(const void *a, const void *b, void *unused)
{
    const om_kind *x = a;
    const om_kind *y = b;
    return x->priority != y->priority ? OM_COMPARE(y->priority, x->priority)
                                      : compare_jobs(x->first, y->first, unused);
}

/* Keeps `item` at its place in a sorted sequence, or out of it. */
static void keep_sorted(GSequence *sequence, GSequenceIter **place, void *item, bool belongs,
                        GCompareDataFunc compare)
{
    if (!belongs)
        g_clear_pointer(place, g_sequence_remove);
    else if (*place)
        g_sequence_sort_changed(*place, compare, NULL);
    else
        *place = g_sequence_insert_sorted(sequence, item, compare, NULL);
}

static void requeue(om_placer *placer, om_live_job *job)
{
    om_kind *kind = job->kind;
    if (job->waiting > 0)
        job->claim = om_job_claim(placer, job);
    keep_sorted(kind->queue, &job->place, job, job->waiting > 0, compare_jobs);
    kind->first = kind->waiting > 0 ? g_sequence_get(g_sequence_get_begin_iter(kind->queue)) : NULL;
    placer->waiting_kinds += (kind->first != NULL) - (kind->place != NULL);
    keep_sorted(placer->queue, &kind->place, kind, kind->first, compare_kinds);
}

static void count(om_placer *placer, om_live_job *job, int tasks, int waiting)
{
    om_kind *kind = job->kind;
    int activated = (tasks > 0) - (job->counted_tasks > 0);
    placer->wants_quotes |= tasks != job->counted_tasks;
    kind->active_jobs += activated;
    placer->active_weight += activated * om_kind_weight(kind);
    kind->tasks += tasks - job->counted_tasks;
    kind->waiting += waiting - job->waiting;
    placer->totals.waiting_tasks += waiting - job->waiting;
    placer->waiting_slots += (double)(waiting - job->waiting) * kind->rules.slots;
    job->counted_tasks = tasks;
    placer->changes += waiting != job->waiting;
    job->waiting = waiting;
    if (waiting > 0 || job->place)
        requeue(placer, job);
}

/* A job with no kind is forgotten first. */
static void stand_in(om_live_job *job, GQueue *line)
{
    if (job->line)
        g_queue_unlink(job->line, &job->in_line);
    job->line = line;
    job->in_line.data = job;
    if (line)
        (job->kind ? g_queue_push_tail_link : g_queue_push_head_link)(line, &job->in_line);
}

static void go_to_the_back(om_placer *placer, om_live_job *job)
{
    job->since = placer->now;
    job->turn = placer->turn;
    job->ticket = placer->tickets++;
}

void om_job_refresh(om_placer *placer, om_live_job *job)
{
    int tasks = MAX(job->tasks, job->placed);
    int waiting = job->kind ? MAX(0, tasks - job->placed - job->unseen) : 0;
    GQueue *line = waiting > 0 ? &placer->waiters : tasks == 0 ? &placer->idle_jobs : NULL;
    if (line != job->line && !job->keeps_its_turn) {
        stand_in(job, line);
        go_to_the_back(placer, job);
        job->patient_until = placer->now + placer->settings.delay_seconds;
    }
    if (job->kind)
        count(placer, job, tasks, waiting);
    if (waiting == 0 && !job->keeps_its_turn)
        om_reserve_release(placer, job);
}

void om_job_withdraw(om_placer *placer, om_live_job *job)
{
    om_reserve_release(placer, job);
    if (job->kind)
        count(placer, job, 0, 0);
}

void om_job_take_turn(om_placer *placer, om_live_job *job, int tasks)
{
    placer->totals.handed_out += tasks;
    placer->turn +=
        CLAIM_PER_TURNOVER * tasks * job->kind->rules.slots / MAX(placer->totals.slots, 1);
    go_to_the_back(placer, job);
    job->lapsed_reservations = 0;
    om_reserve_release(placer, job);
    stand_in(job, job->waiting > 0 ? &placer->waiters : NULL);
    if (job->waiting > 0)
        requeue(placer, job);
}

void om_job_pass_over(om_placer *placer, om_live_job *job)
{
    stand_in(job, &placer->waiters);
}
