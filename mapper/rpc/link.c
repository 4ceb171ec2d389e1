/* Moves bytes between a socket and nghttp2. OpenSSL works on memory and never sees the socket, so
 * its writes never wait and never raise a signal. */
#include "rpc/link.h"

#include <errno.h>
#include <event2/util.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "rpc/credentials.h"
#include "rpc/limits.h"

static const char closed[] = "the connection was closed";

/* Sockets other than TCP's refuse these, and need none of them. */
static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

static void tune(int socket)
{
    evutil_make_socket_nonblocking(socket);
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    /* A small reply must not queue in the kernel behind megabytes of a large one. */
    set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, 2 * OM_RPC_BATCH_BYTES);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, OM_RPC_KEEPALIVE_SECONDS);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, OM_RPC_KEEPALIVE_SECONDS / 10);
}

void om_link_open(om_link *link, int socket, SSL *tls, nghttp2_session *session)
{
    *link = (om_link){.socket = socket, .tls = tls, .session = session};
    tune(socket);
    bool is_server = nghttp2_session_check_server_session(session);
    if (tls) {
        SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
        (is_server ? SSL_set_accept_state : SSL_set_connect_state)(tls);
        SSL_do_handshake(tls);
    }
    nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, is_server ? OM_RPC_MOST_STREAMS : 0},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, OM_RPC_STREAM_WINDOW_BYTES},
        {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, OM_RPC_MOST_HEADER_BYTES},
        {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
    };
    nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings, G_N_ELEMENTS(settings));
    nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0,
                                          OM_RPC_CONNECTION_WINDOW_BYTES);
}

static bool lose(om_link *link, const char *fault)
{
    link->fault = fault;
    return false;
}

static bool can_carry_frames(const om_link *link)
{
    return !link->tls || SSL_is_init_finished(link->tls);
}

static bool parse(om_link *link, const uint8_t *bytes, size_t size)
{
    ssize_t result = nghttp2_session_mem_recv(link->session, bytes, size);
    return result >= 0 || lose(link, nghttp2_strerror((int)result));
}

/* Reuses `buffer` for the plaintext. */
static bool decrypt(om_link *link, uint8_t *buffer, int size)
{
    BIO_write(SSL_get_rbio(link->tls), buffer, size);
    ERR_clear_error();
    while ((size = SSL_read(link->tls, buffer, OM_RPC_BATCH_BYTES)) > 0)
        if (!parse(link, buffer, size))
            return false;
    int state = SSL_get_error(link->tls, size);
    if (state == SSL_ERROR_WANT_READ)
        return true;
    const char *fault = state == SSL_ERROR_ZERO_RETURN ? closed : om_credentials_fault();
    long verdict = SSL_get_verify_result(link->tls);
    return lose(link, verdict == X509_V_OK ? fault : X509_verify_cert_error_string(verdict));
}

static bool must_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

bool om_link_receive(om_link *link)
{
    uint8_t buffer[OM_RPC_BATCH_BYTES];
    ssize_t size = recv(link->socket, buffer, sizeof buffer, 0);
    if (size < 0)
        return must_wait() || lose(link, g_strerror(errno));
    if (size == 0)
        return lose(link, closed);
    return link->tls ? decrypt(link, buffer, (int)size) : parse(link, buffer, size);
}

static bool gather(om_link *link)
{
    while (can_carry_frames(link) && link->output.count < OM_RPC_BATCH_BYTES) {
        const uint8_t *bytes = NULL;
        int size = (int)nghttp2_session_mem_send(link->session, &bytes);
        if (size <= 0)
            return size == 0 || lose(link, nghttp2_strerror(size));
        memcpy(om_vector_extend(link->output, size), bytes, size);
    }
    return true;
}

/* Adds whatever TLS has written to the output. */
static void collect_records(om_link *link)
{
    BIO *records = SSL_get_wbio(link->tls);
    int size = BIO_pending(records);
    if (size > 0)
        BIO_read(records, om_vector_extend(link->output, size), size);
}

static bool encrypt(om_link *link)
{
    int size = link->output.count;
    link->output.count = 0;
    if (size > 0 && SSL_write(link->tls, link->output.at, size) != size)
        return lose(link, om_credentials_fault());
    collect_records(link);
    return true;
}

bool om_link_flush(om_link *link)
{
    if (!om_link_is_blocked(link))
        return true;
    ssize_t size = send(link->socket, link->output.at + link->sent, link->output.count - link->sent,
                        MSG_NOSIGNAL);
    if (size < 0)
        return must_wait() || lose(link, g_strerror(errno));
    link->sent += (int)size;
    if (link->sent == link->output.count)
        link->sent = link->output.count = 0;
    return true;
}

bool om_link_send(om_link *link)
{
    if (!om_link_is_blocked(link) && !(gather(link) && (!link->tls || encrypt(link))))
        return false;
    return om_link_flush(link);
}

bool om_link_is_blocked(const om_link *link)
{
    return link->output.count > 0;
}

bool om_link_wants_to_send(const om_link *link)
{
    return om_link_is_blocked(link) || (link->tls && BIO_pending(SSL_get_wbio(link->tls)) > 0) ||
           (can_carry_frames(link) && nghttp2_session_want_write(link->session));
}

bool om_link_is_delivered(const om_link *link)
{
    int queued = 0;
    return ioctl(link->socket, SIOCOUTQ, &queued) != 0 || queued == 0;
}

void om_link_close(om_link *link)
{
    nghttp2_session_terminate_session(link->session, NGHTTP2_NO_ERROR);
    if (om_link_send(link) && link->tls && can_carry_frames(link)) {
        SSL_shutdown(link->tls);
        collect_records(link);
        om_link_flush(link);
    }
    ERR_clear_error();
    nghttp2_session_del(link->session);
    SSL_free(link->tls);
    close(link->socket);
    g_free(link->output.at);
    *link = (om_link){.socket = -1};
}
