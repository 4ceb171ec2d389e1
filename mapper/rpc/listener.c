/* Binds an address that the gate guards. */
#include "rpc/listener.h"

#include <errno.h>

#include "rpc/limits.h"

static void pause_accepting(struct evconnlistener *listener, void *context)
{
    (void)context;
    evconnlistener_disable(listener);
}

/* Of a name's addresses, IPv4 is the one that every client can reach. */
static const struct addrinfo *preferred(const struct addrinfo *found)
{
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        if (each->ai_family == AF_INET)
            return each;
    return found;
}

struct evconnlistener *om_listener_new(struct event_base *loop, const char *address,
                                       const om_gate *gate, om_address *bound, om_error *error)
{
    if (!om_address_parse(address, bound, error) || !om_gate_guards(gate, bound, error))
        return NULL;
    struct addrinfo *found = om_address_resolve(bound, error);
    if (!found)
        return NULL;
    const struct addrinfo *chosen = preferred(found);
    struct evconnlistener *listener = evconnlistener_new_bind(
        loop, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        SOMAXCONN, chosen->ai_addr, (int)chosen->ai_addrlen);
    if (listener) {
        evconnlistener_set_error_cb(listener, pause_accepting);
        om_address_of_socket(evconnlistener_get_fd(listener), bound);
    } else {
        om_fail(error, OM_ERROR_SYSTEM, "cannot listen on %s: %s", address, g_strerror(errno));
    }
    freeaddrinfo(found);
    return listener;
}

struct event *om_listener_sweeper(struct event_base *loop, event_callback_fn sweep, void *context)
{
    struct event *timer = event_new(loop, -1, EV_PERSIST, sweep, context);
    event_add(timer, &(struct timeval){.tv_usec = OM_RPC_SWEEP_MS * 1000});
    return timer;
}
