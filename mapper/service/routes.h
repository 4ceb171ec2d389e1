/* What the HTTP port serves. */
#ifndef OM_SERVICE_ROUTES_H
#define OM_SERVICE_ROUTES_H

#include "rpc/web.h"

/* Their context is the om_service. */
extern const om_route om_service_routes[];

#endif
