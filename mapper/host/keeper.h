/* A process that stands between us and a command, and ends all that the command started: when its
 * work is done, when we dismiss it, and when we are killed. Only for a process with one thread. */
#ifndef OM_HOST_KEEPER_H
#define OM_HOST_KEEPER_H

#include <sys/types.h>

#include "base/error.h"

/* Starts zeroed. */
typedef struct {
    pid_t pid;
    int line; /* carries its messages; its other end becomes readable once we let go of it */
} om_keeper;

/* Runs in the keeper, with every signal blocked. It should return once `line` is readable. */
typedef void om_keeper_work(const void *context, int line);

bool om_keeper_start(om_keeper *keeper, om_keeper_work *work, const void *context, om_error *error);

/* Returns once it and its descendants are gone. It need not have been started. */
void om_keeper_dismiss(om_keeper *keeper);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_keeper, om_keeper_dismiss)

/* For the work: kills and reaps every descendant, even those that left its session. */
void om_keeper_end_descendants(void);

#endif
