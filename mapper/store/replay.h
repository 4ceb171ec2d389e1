/* Handing an archive's observations to the profile builder, each weighted by its age. */
#ifndef OM_STORE_REPLAY_H
#define OM_STORE_REPLAY_H

#include "store/batch.h"

typedef struct {
    const om_archive *archive;
    const char *name;            /* of the archive, for messages */
    const om_batch *added;       /* follows the archive's own, and then names the whole; or NULL */
    bool only_first_of_each_app; /* of the archive's own */
    om_keys machine_names;       /* starts zeroed */
} om_replay;

/* The replay must outlive the result, which touches the archive's rows only once it has begun. */
om_stored_profiles om_replay_profiles(om_replay *replay);

const om_keys *om_replay_begin(void *context);

void om_replay_clear(om_replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(om_replay, om_replay_clear)

#endif
