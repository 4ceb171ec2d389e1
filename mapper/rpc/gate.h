/* Who may connect to a server's ports. */
#ifndef OM_RPC_GATE_H
#define OM_RPC_GATE_H

#include <oppmap/access.h>

#include "base/error.h"

typedef struct om_gate om_gate;

/* Reads the files. Fails with OM_ERROR_SETTINGS if they do not go together. */
om_gate *om_gate_new(const om_access *access, om_error *error);

/* Takes NULL. */
void om_gate_free(om_gate *gate);

#endif
