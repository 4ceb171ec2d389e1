/* evhttp does not say when a connection ends, unless a request came on it. So each bufferevent is
 * held by a second reference: freeing one clears its callbacks, and that can be seen. */
#include "rpc/visitors.h"

#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <stdbool.h>

#include "rpc/credentials.h"
#include "rpc/limits.h"

static bool is_released(struct bufferevent *stream)
{
    bufferevent_event_cb on_event = NULL;
    bufferevent_getcb(stream, NULL, NULL, &on_event, NULL);
    return !on_event;
}

void om_visitors_sweep(om_visitors *visitors)
{
    for (GList *each = visitors->streams.head, *next; each; each = next) {
        next = each->next;
        if (is_released(each->data)) {
            bufferevent_decref(each->data);
            g_queue_delete_link(&visitors->streams, each);
        }
    }
}

/* On a timeout, evhttp closes the connection but keeps a request that awaits its reply. */
static void drop(struct bufferevent *stream, int options)
{
    bufferevent_disable(stream, EV_READ);
    bufferevent_trigger_event(stream, BEV_EVENT_READING | BEV_EVENT_TIMEOUT, options);
}

/* evhttp's own limits miss what arrives while it writes, and the size line of a chunk. */
static void limit_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *stream)
{
    if (change->n_added > 0 && evbuffer_get_length(input) > OM_WEB_MOST_UNREAD_BYTES)
        drop(stream, BEV_TRIG_DEFER_CALLBACKS);
}

static struct bufferevent *open_stream(struct event_base *loop, SSL_CTX *tls)
{
    struct bufferevent *stream =
        tls ? bufferevent_openssl_socket_new(loop, -1, om_credentials_session(tls),
                                             BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
            : bufferevent_socket_new(loop, -1, BEV_OPT_CLOSE_ON_FREE);
    /* Given NULL, evhttp would go on in plaintext. */
    if (!stream)
        g_error("out of memory for a connection");
    return stream;
}

struct bufferevent *om_visitors_admit(struct event_base *loop, void *context)
{
    om_visitors *visitors = context;
    om_visitors_sweep(visitors);
    if (visitors->streams.length >= OM_WEB_MOST_CONNECTIONS) {
        drop(g_queue_peek_head(&visitors->streams), 0);
        om_visitors_sweep(visitors);
    }
    struct bufferevent *stream = open_stream(loop, visitors->tls);
    evbuffer_add_cb(bufferevent_get_input(stream), limit_input, stream);
    bufferevent_incref(stream);
    g_queue_push_tail(&visitors->streams, stream);
    return stream;
}
