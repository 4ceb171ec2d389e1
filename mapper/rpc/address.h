/* HOST:PORT, where the host is a name, an IPv4 address, or an IPv6 address in brackets. */
#ifndef OM_RPC_ADDRESS_H
#define OM_RPC_ADDRESS_H

#include <netdb.h>

#include "base/error.h"

typedef struct {
    char host[256]; /* without brackets */
    int port;
    char text[272]; /* the whole */
} om_address;

/* Fails with OM_ERROR_SETTINGS. */
bool om_address_parse(const char *text, om_address *address, om_error *error);

/* Whether it is localhost or a loopback number. Other names never are, whatever they resolve to
 * for the moment. */
bool om_address_is_loopback(const om_address *address);

/* Release the list with freeaddrinfo. */
struct addrinfo *om_address_resolve(const om_address *address, om_error *error);

/* Becomes the address that the socket is bound to. */
void om_address_of_socket(int socket, om_address *address);

#endif
