/* Keeps a client's connection, and runs each call on it to its end. */
#include "rpc/channel.h"

#include <math.h>

#include "base/clock.h"
#include "rpc/attempt.h"
#include "rpc/credentials.h"
#include "rpc/dial.h"
#include "rpc/limits.h"
#include "rpc/metadata.h"

struct om_channel {
    om_address address;
    SSL_CTX *tls;        /* NULL for plaintext */
    char *authorization; /* NULL with no token */
    om_link link;        /* has a session while it is connected */
    bool is_greeted;
};

static bool load(om_channel *channel, const om_access *access, om_error *error)
{
    if (access->token) {
        g_autofree char *token = om_credentials_token(access->token, error);
        if (!token)
            return false;
        channel->authorization = g_strconcat("Bearer ", token, NULL);
    }
    if (om_address_is_loopback(&channel->address) && !access->certificate && !access->key &&
        !access->authority)
        return true;
    channel->tls = om_credentials_tls(access, OM_TLS_CLIENT, error);
    return channel->tls != NULL;
}

om_channel *om_channel_new(const char *address, const om_access *access, om_error *error)
{
    om_channel *channel = g_new0(om_channel, 1);
    if (om_address_parse(address, &channel->address, error) &&
        load(channel, access ? access : &(om_access){0}, error))
        return channel;
    om_channel_free(channel);
    return NULL;
}

static void disconnect(om_channel *channel)
{
    if (channel->link.session)
        om_link_close(&channel->link);
    channel->is_greeted = false;
}

void om_channel_free(om_channel *channel)
{
    if (!channel)
        return;
    disconnect(channel);
    SSL_CTX_free(channel->tls);
    g_free(channel->authorization);
    g_free(channel);
}

/* Returns what went wrong, or NULL after some progress. */
static const char *advance(om_channel *channel, double deadline, const char *if_late)
{
    om_link *link = &channel->link;
    if (om_clock_seconds() >= deadline)
        return if_late;
    if (!nghttp2_session_want_read(link->session))
        return "the server does not speak HTTP/2";
    return om_dial_exchange(link, deadline) ? NULL : link->fault;
}

static bool connect_anew(om_channel *channel, double deadline, om_error *error)
{
    disconnect(channel);
    deadline = fmin(deadline, om_clock_seconds() + OM_RPC_HANDSHAKE_SECONDS);
    int socket = om_dial_socket(&channel->address, deadline, error);
    if (socket < 0)
        return false;
    SSL *tls = channel->tls ? om_dial_tls(channel->tls, &channel->address) : NULL;
    om_link_open(&channel->link, socket, tls, om_attempt_session_new(&channel->is_greeted));
    const char *fault = NULL;
    while (!fault && !channel->is_greeted)
        fault = advance(channel, deadline, "the server did not answer in time");
    if (!fault)
        return true;
    bool may_want_tls = !tls && fault == channel->link.fault;
    disconnect(channel);
    return om_fail(error, OM_ERROR_SYSTEM, "cannot connect to %s: %s%s", channel->address.text,
                   fault, may_want_tls ? "; if the server uses TLS, name its authority" : "");
}

/* False once the server has said goodbye. */
static bool may_call(const om_channel *channel)
{
    return nghttp2_session_check_request_allowed(channel->link.session);
}

/* Reads what has come since the last call. */
static bool is_usable(om_channel *channel)
{
    return channel->link.session && om_link_receive(&channel->link) && may_call(channel);
}

static int32_t submit(om_channel *channel, om_attempt *attempt, double deadline)
{
    om_timeout_text timeout = om_metadata_write_timeout(deadline - om_clock_seconds());
    nghttp2_nv headers[8] = {
        om_metadata_header(":method", "POST"),
        om_metadata_header(":scheme", channel->tls ? "https" : "http"),
        om_metadata_header(":path", attempt->exchange->path),
        om_metadata_header(":authority", channel->address.text),
        om_metadata_header("content-type", OM_METADATA_CONTENT_TYPE),
        om_metadata_header("te", "trailers"),
    };
    size_t count = 6;
    if (isfinite(deadline))
        headers[count++] = om_metadata_header("grpc-timeout", timeout.text);
    if (channel->authorization)
        headers[count++] = om_metadata_header("authorization", channel->authorization);
    return om_attempt_submit(attempt, channel->link.session, headers, count);
}

static bool is_settled(const om_attempt *attempt)
{
    return attempt->is_closed || attempt->has_failed;
}

static bool run(om_channel *channel, om_attempt *attempt, double deadline)
{
    if (!is_usable(channel) && !connect_anew(channel, deadline, attempt->error))
        return false;
    int32_t stream = submit(channel, attempt, deadline);
    const char *fault = stream < 0 ? nghttp2_strerror(stream) : NULL;
    while (!fault && !is_settled(attempt))
        fault = advance(channel, deadline, "the call's deadline passed");
    /* Hanging up cancels an unfinished call, and lets a server that is draining go. */
    if (fault || !attempt->is_closed || !may_call(channel)) {
        nghttp2_session_set_stream_user_data(channel->link.session, stream, NULL);
        disconnect(channel);
    }
    if (fault && !is_settled(attempt))
        return om_fail(attempt->error, OM_ERROR_SYSTEM, "%s: %s", channel->address.text, fault);
    return om_attempt_verdict(attempt);
}

bool om_channel_call(om_channel *channel, const om_exchange *exchange, om_error *error)
{
    if (!(exchange->timeout_seconds > 0))
        return om_fail(error, OM_ERROR_SETTINGS, "a call's timeout must be above 0");
    double deadline = om_clock_seconds() + exchange->timeout_seconds;
    g_autoptr(GByteArray) request = g_byte_array_new();
    om_wire_pack(request, exchange->request);
    om_error fault;
    const om_attempt fresh = {
        .exchange = exchange, .error = &fault, .peer = channel->address.text, .request = request};
    om_attempt attempt = fresh;
    bool succeeded = run(channel, &attempt, deadline);
    /* It crossed the server's goodbye, which promises that it was not begun. */
    if (!succeeded && attempt.reset_code == NGHTTP2_REFUSED_STREAM && attempt.http_status == 0) {
        om_attempt_clear(&attempt);
        attempt = fresh;
        succeeded = run(channel, &attempt, deadline);
    }
    om_attempt_clear(&attempt);
    if (!succeeded)
        *error = fault;
    return succeeded;
}
