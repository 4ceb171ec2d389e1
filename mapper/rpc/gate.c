/* Holds a server's credentials, and judges addresses and tokens by them. */
#include "rpc/gate_check.h"

#include <string.h>

#include "rpc/credentials.h"

static bool load(om_gate *gate, const om_access *access, om_error *error)
{
    if (access->authority && !access->certificate)
        return om_fail(error, OM_ERROR_SETTINGS,
                       "client certificates need TLS: give the server a certificate and a key");
    if (access->token) {
        gate->token = om_credentials_token(access->token, error);
        if (!gate->token)
            return false;
        gate->token_size = strlen(gate->token);
    }
    if (!access->certificate && !access->key)
        return true;
    gate->demands_certificate = access->authority != NULL;
    gate->rpc_tls = om_credentials_tls(access, OM_TLS_SERVER, error);
    gate->web_tls = gate->rpc_tls ? om_credentials_tls(access, OM_TLS_WEB_SERVER, error) : NULL;
    return gate->web_tls != NULL;
}

om_gate *om_gate_new(const om_access *access, om_error *error)
{
    om_gate *gate = g_new0(om_gate, 1);
    if (!access || load(gate, access, error))
        return gate;
    om_gate_free(gate);
    return NULL;
}

void om_gate_free(om_gate *gate)
{
    if (!gate)
        return;
    SSL_CTX_free(gate->rpc_tls);
    SSL_CTX_free(gate->web_tls);
    g_free(gate->token);
    g_free(gate);
}

bool om_gate_guards(const om_gate *gate, const om_address *address, om_error *error)
{
    if (om_address_is_loopback(address) ||
        (gate->rpc_tls && (gate->token || gate->demands_certificate)))
        return true;
    return om_fail(error, OM_ERROR_SETTINGS,
                   "%s is not a loopback address, so it needs TLS, and a token or client "
                   "certificates",
                   address->text);
}

/* The time taken depends only on the length of the guess. */
static bool is_token(const om_gate *gate, const char *guess, size_t size)
{
    bool has_size = size == gate->token_size;
    return (CRYPTO_memcmp(guess, has_size ? gate->token : guess, size) == 0) & has_size;
}

/* What follows the scheme, or NULL if the header has another. */
static const char *after_scheme(const char *authorization, const char *scheme)
{
    size_t length = strlen(scheme);
    if (!authorization || g_ascii_strncasecmp(authorization, scheme, length) != 0 ||
        authorization[length] != ' ')
        return NULL;
    return authorization + length + strspn(authorization + length, " ");
}

bool om_gate_admits(const om_gate *gate, const char *authorization)
{
    if (!gate->token)
        return true;
    const char *guess = after_scheme(authorization, "Bearer");
    return guess && is_token(gate, guess, strlen(guess));
}

bool om_gate_admits_browser(const om_gate *gate, const char *authorization)
{
    const char *encoded = after_scheme(authorization, "Basic");
    if (!gate->token || !encoded)
        return om_gate_admits(gate, authorization);
    size_t size = 0;
    g_autofree char *login = (char *)g_base64_decode(encoded, &size);
    const char *colon = memchr(login, ':', size);
    return colon && is_token(gate, colon + 1, login + size - colon - 1);
}
