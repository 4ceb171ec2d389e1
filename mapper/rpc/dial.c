/* Connects, and drives a link by polling. */
#include "rpc/dial.h"

#include <errno.h>
#include <math.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "rpc/credentials.h"

/* False if the deadline comes first. */
static bool await(int socket, short events, double deadline)
{
    struct pollfd wanted = {.fd = socket, .events = events};
    do {
        double wait_ms = fmin(fmax(ceil(1000 * (deadline - om_clock_seconds())), 0), G_MAXINT);
        if (poll(&wanted, 1, (int)wait_ms) > 0)
            return true;
    } while (om_clock_seconds() < deadline);
    return false;
}

/* Returns an errno, or 0. */
static int connect_by(int socket, const struct addrinfo *peer, double deadline)
{
    if (connect(socket, peer->ai_addr, peer->ai_addrlen) != 0 && errno != EINPROGRESS)
        return errno;
    int fault = ETIMEDOUT;
    socklen_t size = sizeof fault;
    if (await(socket, POLLOUT, deadline))
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &fault, &size);
    return fault;
}

int om_dial_socket(const om_address *address, double deadline, om_error *error)
{
    struct addrinfo *found = om_address_resolve(address, error);
    if (!found)
        return -1;
    int connected = -1, fault = 0;
    for (const struct addrinfo *peer = found; peer && connected < 0; peer = peer->ai_next) {
        /* An address that stays silent must leave time for the next. */
        double limit = peer->ai_next ? (om_clock_seconds() + deadline) / 2 : deadline;
        int tried = socket(peer->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        fault = tried < 0 ? errno : connect_by(tried, peer, limit);
        if (!fault)
            connected = tried;
        else if (tried >= 0)
            close(tried);
    }
    freeaddrinfo(found);
    if (connected < 0)
        om_fail(error, OM_ERROR_SYSTEM, "cannot connect to %s: %s", address->text,
                g_strerror(fault));
    return connected;
}

SSL *om_dial_tls(SSL_CTX *tls, const om_address *address)
{
    SSL *session = om_credentials_session(tls);
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), address->host) != 1) {
        X509_VERIFY_PARAM_set1_host(SSL_get0_param(session), address->host, 0);
        SSL_set_tlsext_host_name(session, address->host);
    }
    return session;
}

bool om_dial_exchange(om_link *link, double deadline)
{
    short events = om_link_wants_to_send(link) ? POLLIN | POLLOUT : POLLIN;
    if (!await(link->socket, events, deadline))
        return true;
    if (!om_link_receive(link))
        return false;
    if (om_link_send(link))
        return true;
    /* A peer that has closed may have said why. */
    om_link_receive(link);
    return false;
}
