/* A throw-away identity for TLS. */
#ifndef OM_TESTS_RPC_CERTIFICATE_H
#define OM_TESTS_RPC_CERTIFICATE_H

#include "support.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

/* One file with a key and a certificate that is its own authority. `names` is such as
 * "DNS:localhost". Release it with remove_file. */
static inline char *write_identity(const char *names)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, names);
    X509_set_version(certificate, X509_VERSION_3);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "O", MBSTRING_ASC,
                               (const unsigned char *)names, -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(certificate));
    X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
    X509_set_pubkey(certificate, key);
    X509_add_ext(certificate, extension, -1);
    assert_true(X509_sign(certificate, key, EVP_sha256()));

    char *path = write_file("");
    BIO *file = BIO_new_file(path, "w");
    PEM_write_bio_X509(file, certificate);
    PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL);
    BIO_free(file);
    X509_EXTENSION_free(extension);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return path;
}

#endif
