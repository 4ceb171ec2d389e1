/* From where each task is, to groups of like nodes. */
#ifndef OM_PLACE_ROSTER_LAYOUT_H
#define OM_PLACE_ROSTER_LAYOUT_H

#include "place/layout.h"

/* A layout over jobs and named nodes, sorted by node. A group's setting is -1 if its machine type
 * has none. Unless `pinned` is NULL, it gets each share's count of pinned tasks. */
void om_roster_layout(const om_input *input, const om_roster *roster, om_layout *layout,
                      om_ints *pinned);

#endif
