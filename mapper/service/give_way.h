/* Keeping background work from delaying the event loop. */
#ifndef OM_SERVICE_GIVE_WAY_H
#define OM_SERVICE_GIVE_WAY_H

/* From now on, the calling thread has a low priority. It still gets a share of a busy machine,
 * which an idle-class thread would not. */
void om_give_way(void);

#endif
