/* The inside of an om_rank. */
#ifndef OM_PROFILE_RANK_H
#define OM_PROFILE_RANK_H

#include <oppmap/rank.h>

#include "profile/input.h"

typedef struct {
    om_rank result;
    OM_VECTOR(om_rank_app) apps;
    GStringChunk *texts;
    const om_input *input;       /* NULL if it was made elsewhere, and came with its maps */
    OM_VECTOR(om_heat_map) maps; /* else the last one that was asked for */
} om_ranking;

om_ranking *om_ranking_new(const om_input *input);

#endif
