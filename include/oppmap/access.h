/* What a server and its clients need in order to trust each other. */
#ifndef OPPMAP_ACCESS_H
#define OPPMAP_ACCESS_H

/* Paths of files; each may be NULL. Certificates and keys are in PEM form. */
typedef struct {
    const char *certificate, *key; /* of this side */
    /* Who must have signed the other side's certificate. With one, a server demands a certificate
     * of each client. Without one, a client trusts the system's authorities. */
    const char *authority;
    const char *token; /* holds the bearer token, on one line */
} om_access;

#endif
