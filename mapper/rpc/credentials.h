/* The files of an om_access, as either side reads them. */
#ifndef OM_RPC_CREDENTIALS_H
#define OM_RPC_CREDENTIALS_H

#include <openssl/ssl.h>
#include <oppmap/access.h>

#include "base/error.h"

/* The caller frees it. */
char *om_credentials_token(const char *path, om_error *error);

typedef enum {
    OM_TLS_CLIENT,
    OM_TLS_SERVER,
    OM_TLS_WEB_SERVER, /* does not offer HTTP/2 */
} om_tls_role;

/* TLS 1.2 or later. */
SSL_CTX *om_credentials_tls(const om_access *access, om_tls_role role, om_error *error);

/* For one connection. Like GLib, it ends the process if memory runs out, so that no caller can
 * take the NULL for plaintext. */
SSL *om_credentials_session(SSL_CTX *tls);

/* Why OpenSSL failed. Clears its errors. */
const char *om_credentials_fault(void);

#endif
