/* The forms of gRPC's headers. */
#ifndef OM_RPC_METADATA_H
#define OM_RPC_METADATA_H

#include <nghttp2/nghttp2.h>
#include <stdbool.h>
#include <string.h>

#define OM_METADATA_CONTENT_TYPE "application/grpc"

/* nghttp2 copies both texts when the header is submitted. */
static inline nghttp2_nv om_metadata_header(const char *name, const char *value)
{
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value),
                        NGHTTP2_NV_FLAG_NONE};
}

/* Whether a content type is gRPC's, with protobuf messages. */
bool om_metadata_is_grpc(const char *content_type);

/* grpc-timeout, such as "250m". */
typedef struct {
    char text[16];
} om_timeout_text;

bool om_metadata_read_timeout(const char *text, double *seconds);
om_timeout_text om_metadata_write_timeout(double seconds);

/* grpc-message. A long one is cut between characters. The caller frees each result. */
char *om_metadata_encode_message(const char *message);
char *om_metadata_decode_message(const char *encoded);

#endif
