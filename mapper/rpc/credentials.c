/* Reads tokens, and sets up TLS. */
#include "rpc/credentials.h"

#include <errno.h>
#include <openssl/err.h>
#include <stdio.h>
#include <string.h>

#include "rpc/limits.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const unsigned char http2[] = {2, 'h', '2'};

static char *cut_token(char *text, size_t size, const char *path, om_error *error)
{
    bool is_sound = strlen(text) == size;
    char *token = g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
    g_strstrip(token);
    for (const char *c = token; *c; c++)
        is_sound &= g_ascii_isprint(*c);
    if (size > OM_RPC_MOST_TOKEN_BYTES)
        om_fail(error, OM_ERROR_SETTINGS, "%s: the token file is larger than the limit of %d bytes",
                path, OM_RPC_MOST_TOKEN_BYTES);
    else if (!is_sound)
        om_fail(error, OM_ERROR_SETTINGS, "%s: the token must be one line of ASCII", path);
    else if (!*token)
        om_fail(error, OM_ERROR_SETTINGS, "%s: the token file is empty", path);
    else
        return g_strdup(token);
    return NULL;
}

char *om_credentials_token(const char *path, om_error *error)
{
    char text[OM_RPC_MOST_TOKEN_BYTES + 2] = "";
    FILE *file = fopen(path, "rbe");
    size_t size = file ? fread(text, 1, sizeof text - 1, file) : 0;
    bool is_read = file && !ferror(file);
    if (!is_read)
        om_fail(error, OM_ERROR_SYSTEM, "%s: cannot read the token: %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    return is_read ? cut_token(text, size, path, error) : NULL;
}

const char *om_credentials_fault(void)
{
    unsigned long code = ERR_peek_error();
    ERR_clear_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return reason ? reason : "TLS failed";
}

static bool fail_file(const char *path, const char *what, om_error *error)
{
    om_error_code code = ERR_SYSTEM_ERROR(ERR_peek_error()) ? OM_ERROR_SYSTEM : OM_ERROR_SETTINGS;
    return om_fail(error, code, "%s: cannot use it as %s: %s", path, what, om_credentials_fault());
}

static bool load_identity(SSL_CTX *tls, const om_access *access, om_error *error)
{
    if (!access->certificate != !access->key)
        return om_fail(error, OM_ERROR_SETTINGS, "a certificate and its key must come together");
    if (!access->certificate)
        return true;
    /* With no password at all, OpenSSL would ask the terminal for one. */
    SSL_CTX_set_default_passwd_cb_userdata(tls, (void *)"");
    if (SSL_CTX_use_certificate_chain_file(tls, access->certificate) != 1)
        return fail_file(access->certificate, "a PEM certificate", error);
    if (SSL_CTX_use_PrivateKey_file(tls, access->key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(tls) != 1)
        return fail_file(access->key, "the certificate's unencrypted PEM key", error);
    return true;
}

static bool load_authority(SSL_CTX *tls, const char *authority, om_tls_role role, om_error *error)
{
    if (authority && SSL_CTX_load_verify_file(tls, authority) != 1)
        return fail_file(authority, "an authority's PEM certificate", error);
    if (!authority && role == OM_TLS_CLIENT)
        SSL_CTX_set_default_verify_paths(tls);
    if (authority && role != OM_TLS_CLIENT)
        SSL_CTX_set_client_CA_list(tls, SSL_load_client_CA_file(authority));
    if (authority || role == OM_TLS_CLIENT)
        SSL_CTX_set_verify(tls, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    return true;
}

static int choose_http2(SSL *session, const unsigned char **chosen, unsigned char *chosen_size,
                        const unsigned char *offered, unsigned offered_size, void *context)
{
    (void)session, (void)context;
    int result = SSL_select_next_proto((unsigned char **)chosen, chosen_size, http2, sizeof http2,
                                       offered, offered_size);
    return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

static void set_protocols(SSL_CTX *tls, om_tls_role role)
{
    static const unsigned char name[] = "oppmap";
    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(tls, "ECDHE+AESGCM:ECDHE+CHACHA20"); /* what HTTP/2 allows of 1.2 */
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(tls, SSL_MODE_RELEASE_BUFFERS);
    /* Clients resume by ticket, so the server keeps nothing. With client certificates, that fails
     * unless the context has a name. */
    SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_session_id_context(tls, name, sizeof name);
    if (role == OM_TLS_CLIENT)
        SSL_CTX_set_alpn_protos(tls, http2, sizeof http2);
    if (role == OM_TLS_SERVER)
        SSL_CTX_set_alpn_select_cb(tls, choose_http2, NULL);
}

SSL_CTX *om_credentials_tls(const om_access *access, om_tls_role role, om_error *error)
{
    ERR_clear_error();
    SSL_CTX *tls = SSL_CTX_new(role == OM_TLS_CLIENT ? TLS_client_method() : TLS_server_method());
    if (!tls) {
        om_fail(error, OM_ERROR_SYSTEM, "cannot set up TLS: %s", om_credentials_fault());
        return NULL;
    }
    set_protocols(tls, role);
    if (load_identity(tls, access, error) && load_authority(tls, access->authority, role, error))
        return tls;
    SSL_CTX_free(tls);
    return NULL;
}

SSL *om_credentials_session(SSL_CTX *tls)
{
    SSL *session = SSL_new(tls);
    if (!session)
        g_error("out of memory for TLS");
    return session;
}
