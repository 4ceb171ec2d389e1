/* Threads that take work off the event loop. They are pthreads, not GLib's pool, whose locks
 * ThreadSanitizer cannot see. Call these from the loop's thread. */
#ifndef OM_SERVICE_WORKERS_H
#define OM_SERVICE_WORKERS_H

#include <event2/event.h>

#include "base/error.h"
#include "service/give_way.h"

typedef struct om_workers om_workers;
typedef struct om_work om_work;

struct om_work {
    void (*run)(om_work *work);  /* on a worker */
    void (*done)(om_work *work); /* on the loop; with one thread, in the order of running */
    GList link;
    bool is_queued;
};

om_workers *om_workers_new(struct event_base *loop, int threads, om_deference deference,
                           om_error *error);

/* Waits for the work that runs, and calls `done` for that and for what never ran. Takes NULL. */
void om_workers_free(om_workers *workers);

void om_workers_submit(om_workers *workers, om_work *work);

/* True if the work had not started. It is then as if it had never been submitted. */
bool om_workers_withdraw(om_workers *workers, om_work *work);

#endif
