/* Keeping background work from delaying the event loop. */
#ifndef OM_SERVICE_GIVE_WAY_H
#define OM_SERVICE_GIVE_WAY_H

typedef enum {
    OM_LOW_PRIORITY, /* gets a share of a busy core, and can then delay others by a few ms */
    OM_ONLY_IF_IDLE, /* delays nobody, and gets next to nothing of a busy core */
} om_deference;

/* For the calling thread, from now on: without privileges there is no way back. */
void om_give_way(om_deference deference);

#endif
