/* Parses, judges and resolves addresses. */
#include "rpc/address.h"

#include <arpa/inet.h>
#include <string.h>

enum {
    LOOPBACK_NETWORK = 127
};

static void write_text(om_address *address)
{
    bool is_v6 = strchr(address->host, ':');
    g_snprintf(address->text, sizeof address->text, "%s%s%s:%d", is_v6 ? "[" : "", address->host,
               is_v6 ? "]" : "", address->port);
}

static bool read_host(const char *text, size_t length, om_address *address)
{
    bool is_v6 = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    length -= is_v6 ? 2 : 0;
    if (length == 0 || length >= sizeof address->host)
        return false;
    memcpy(address->host, text + is_v6, length);
    address->host[length] = '\0';
    struct in6_addr number;
    if (is_v6)
        return inet_pton(AF_INET6, address->host, &number) == 1;
    return strspn(address->host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_") == length;
}

bool om_address_parse(const char *text, om_address *address, om_error *error)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !read_host(text, colon - text, address))
        return om_fail(error, OM_ERROR_SETTINGS,
                       "'%s' is not an address; write HOST:PORT, such as localhost:7070 or "
                       "[::1]:7070",
                       text);
    guint64 port = 0;
    if (!g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL))
        return om_fail(error, OM_ERROR_SETTINGS, "the port of '%s' is not a number from 0 to 65535",
                       text);
    address->port = (int)port;
    write_text(address);
    return true;
}

static bool is_localhost(const om_address *address)
{
    return g_ascii_strcasecmp(address->host, "localhost") == 0;
}

bool om_address_is_loopback(const om_address *address)
{
    uint8_t v4[sizeof(struct in_addr)];
    struct in6_addr v6;
    if (inet_pton(AF_INET, address->host, v4) == 1)
        return v4[0] == LOOPBACK_NETWORK;
    if (inet_pton(AF_INET6, address->host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return is_localhost(address);
}

struct addrinfo *om_address_resolve(const om_address *address, om_error *error)
{
    char port[8];
    g_snprintf(port, sizeof port, "%d", address->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    /* No host means the loopback addresses, so no resolver can send localhost elsewhere. */
    int fault = getaddrinfo(is_localhost(address) ? NULL : address->host, port, &hints, &found);
    if (fault)
        om_fail(error, fault == EAI_NONAME ? OM_ERROR_SETTINGS : OM_ERROR_SYSTEM,
                "cannot resolve %s: %s", address->text, gai_strerror(fault));
    return fault ? NULL : found;
}

void om_address_of_socket(int socket, om_address *address)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char port[8];
    if (getsockname(socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, address->host, sizeof address->host, port,
                    sizeof port, NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return;
    address->port = (int)g_ascii_strtoull(port, NULL, 10);
    write_text(address);
}
