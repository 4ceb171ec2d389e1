/* A client's waiting on its socket. Deadlines are on om_clock_seconds' scale. */
#ifndef OM_RPC_DIAL_H
#define OM_RPC_DIAL_H

#include "rpc/address.h"
#include "rpc/link.h"

/* A socket connected to the first of the host's addresses that answers, or -1. */
int om_dial_socket(const om_address *address, double deadline, om_error *error);

/* A session that accepts only a certificate for that host. */
SSL *om_dial_tls(SSL_CTX *tls, const om_address *address);

/* Waits, up to the deadline, until it can receive or send, and does. False if the link is lost. */
bool om_dial_exchange(om_link *link, double deadline);

#endif
