/* What the two ports ask of a gate. */
#ifndef OM_RPC_GATE_CHECK_H
#define OM_RPC_GATE_CHECK_H

#include <openssl/ssl.h>

#include "rpc/address.h"
#include "rpc/gate.h"

struct om_gate {
    SSL_CTX *rpc_tls, *web_tls; /* NULL for plaintext */
    bool demands_certificate;
    char *token; /* NULL if none is needed */
    size_t token_size;
};

/* Fails with OM_ERROR_SETTINGS if listening there would let strangers in. */
bool om_gate_guards(const om_gate *gate, const om_address *address, om_error *error);

/* Whether an Authorization header, which may be NULL, lets its request in. The second also takes
 * the token as the password of Basic. */
bool om_gate_admits(const om_gate *gate, const char *authorization);
bool om_gate_admits_browser(const om_gate *gate, const char *authorization);

#endif
