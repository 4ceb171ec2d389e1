#include "service/workers.h"

#include <errno.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "place/lp/lp.h"

struct om_workers {
    OM_VECTOR(pthread_t) threads;
    om_deference deference;
    int bell;
    struct event *on_bell;

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t has_news;
    GQueue queued, finished;
    bool is_stopping;
};

/* NULL once the workers are stopping. */
static om_work *take(om_workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    while (!workers->is_stopping && workers->queued.length == 0)
        pthread_cond_wait(&workers->has_news, &workers->lock);
    om_work *work = workers->is_stopping ? NULL : g_queue_pop_head_link(&workers->queued)->data;
    if (work)
        work->is_queued = false;
    pthread_mutex_unlock(&workers->lock);
    return work;
}

static void *labour(void *context)
{
    om_workers *workers = context;
    om_give_way(workers->deference);
    for (om_work *work; (work = take(workers));) {
        work->run(work);
        pthread_mutex_lock(&workers->lock);
        g_queue_push_tail_link(&workers->finished, &work->link);
        pthread_mutex_unlock(&workers->lock);
        eventfd_write(workers->bell, 1);
    }
    om_lp_leave_thread();
    return NULL;
}

static void hand_back(GQueue list)
{
    for (GList *link; (link = g_queue_pop_head_link(&list));)
        ((om_work *)link->data)->done(link->data);
}

static void answer_bell(evutil_socket_t bell, short events, void *context)
{
    (void)events;
    om_workers *workers = context;
    eventfd_read(bell, &(eventfd_t){0});
    pthread_mutex_lock(&workers->lock);
    GQueue finished = workers->finished;
    g_queue_init(&workers->finished);
    pthread_mutex_unlock(&workers->lock);
    hand_back(finished);
}

om_workers *om_workers_new(struct event_base *loop, int threads, om_deference deference,
                           om_error *error)
{
    om_workers *workers = g_new0(om_workers, 1);
    workers->deference = deference;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->has_news, NULL);
    workers->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    int cause = workers->bell < 0 ? errno : 0;
    workers->on_bell = event_new(loop, workers->bell, EV_READ | EV_PERSIST, answer_bell, workers);
    for (pthread_t thread; !cause && workers->threads.count < threads &&
                           !(cause = pthread_create(&thread, NULL, labour, workers));)
        om_vector_push(workers->threads, thread);
    if (cause) {
        om_fail(error, OM_ERROR_SYSTEM, "cannot start a thread: %s", g_strerror(cause));
        om_workers_free(workers);
        return NULL;
    }
    event_add(workers->on_bell, NULL);
    return workers;
}

void om_workers_free(om_workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    pthread_cond_broadcast(&workers->has_news);
    pthread_mutex_unlock(&workers->lock);
    for (int i = 0; i < workers->threads.count; i++)
        pthread_join(workers->threads.at[i], NULL);
    hand_back(workers->finished);
    hand_back(workers->queued);
    event_free(workers->on_bell);
    if (workers->bell >= 0)
        close(workers->bell);
    pthread_cond_destroy(&workers->has_news);
    pthread_mutex_destroy(&workers->lock);
    g_free(workers->threads.at);
    g_free(workers);
}

void om_workers_submit(om_workers *workers, om_work *work)
{
    pthread_mutex_lock(&workers->lock);
    work->link.data = work;
    work->is_queued = true;
    g_queue_push_tail_link(&workers->queued, &work->link);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->has_news);
}

bool om_workers_withdraw(om_workers *workers, om_work *work)
{
    pthread_mutex_lock(&workers->lock);
    bool was_queued = work->is_queued;
    if (was_queued)
        g_queue_unlink(&workers->queued, &work->link);
    work->is_queued = false;
    pthread_mutex_unlock(&workers->lock);
    return was_queued;
}
