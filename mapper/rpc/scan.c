/* Walks a packed message beside its descriptor. */
#include "rpc/scan.h"

#include <string.h>

typedef struct {
    const uint8_t *at, *end;
} span;

typedef struct {
    uint32_t id;
    ProtobufCWireType kind;
    span value;
} field;

/* The path grows outwards as the walk unwinds, so a good message pays nothing for it. */
typedef struct {
    char path[256];
    char cause[128];
} fault;

static bool read_varint(span *rest, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && rest->at < rest->end; shift += 7) {
        uint8_t byte = *rest->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool read_size(span *rest, ProtobufCWireType kind, uint64_t *size)
{
    span ahead = *rest;
    switch (kind) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        if (!read_varint(&ahead, size))
            return false;
        *size = ahead.at - rest->at;
        return true;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        return read_varint(rest, size);
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        *size = 8;
        return true;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        *size = 4;
        return true;
    default:
        return false;
    }
}

static bool read_field(span *rest, field *found)
{
    uint64_t tag = 0, size = 0;
    if (!read_varint(rest, &tag) || tag > UINT32_MAX || tag >> 3 == 0)
        return false;
    found->id = (uint32_t)(tag >> 3);
    found->kind = (ProtobufCWireType)(tag & 7);
    if (!read_size(rest, found->kind, &size) || size > (uint64_t)(rest->end - rest->at))
        return false;
    found->value = (span){rest->at, rest->at + size};
    rest->at += size;
    return true;
}

static bool blame(fault *found, const char *cause)
{
    g_strlcpy(found->cause, cause, sizeof found->cause);
    return false;
}

static bool check_text(span text, fault *found)
{
    const char *bad = NULL;
    if (g_utf8_validate_len((const char *)text.at, text.end - text.at, &bad))
        return true;
    return blame(found, *bad ? "the text is not UTF-8" : "the text holds a NUL");
}

/* A repeated enum may come packed, as a run of values. */
static bool check_enum(const ProtobufCEnumDescriptor *type, span values, fault *found)
{
    uint64_t value = 0;
    while (read_varint(&values, &value))
        if (!protobuf_c_enum_descriptor_get_value(type, (int)value)) {
            g_snprintf(found->cause, sizeof found->cause, "%d is not a value of %s", (int)value,
                       type->short_name);
            return false;
        }
    return true;
}

static ProtobufCWireType kind_of(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    case PROTOBUF_C_TYPE_DOUBLE:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_SFIXED64:
        return PROTOBUF_C_WIRE_TYPE_64BIT;
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_SFIXED32:
        return PROTOBUF_C_WIRE_TYPE_32BIT;
    default:
        return PROTOBUF_C_WIRE_TYPE_VARINT;
    }
}

static bool check_message(const ProtobufCMessageDescriptor *type, span whole, fault *found);

static bool check_field(const ProtobufCFieldDescriptor *type, const field *given, fault *found)
{
    bool may_be_packed = type->label == PROTOBUF_C_LABEL_REPEATED &&
                         given->kind == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    if (given->kind != kind_of(type->type) && !may_be_packed)
        return blame(found, "the value is of another type than the schema's");
    switch (type->type) {
    case PROTOBUF_C_TYPE_STRING:
        return check_text(given->value, found);
    case PROTOBUF_C_TYPE_ENUM:
        return check_enum(type->descriptor, given->value, found);
    case PROTOBUF_C_TYPE_MESSAGE:
        return check_message(type->descriptor, given->value, found);
    default:
        return true;
    }
}

/* Puts the last field of `read` in front of the path. */
static bool name_field(const ProtobufCFieldDescriptor *type, span read, fault *found)
{
    g_autoptr(GString) path = g_string_new(type->name);
    if (type->label == PROTOBUF_C_LABEL_REPEATED) {
        int index = -1;
        for (field each; read_field(&read, &each);)
            index += each.id == type->id;
        g_string_append_printf(path, "[%d]", index);
    }
    if (*found->path)
        g_string_append_printf(path, ".%s", found->path);
    g_strlcpy(found->path, path->str, sizeof found->path);
    return false;
}

static bool check_message(const ProtobufCMessageDescriptor *type, span whole, fault *found)
{
    for (span rest = whole; rest.at < rest.end;) {
        field given;
        if (!read_field(&rest, &given))
            return blame(found, "the message is malformed or cut short");
        const ProtobufCFieldDescriptor *known =
            protobuf_c_message_descriptor_get_field(type, given.id);
        if (known && !check_field(known, &given, found))
            return name_field(known, (span){whole.at, rest.at}, found);
    }
    return true;
}

bool om_scan_message(const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size,
                     om_error *error)
{
    fault found;
    found.path[0] = '\0';
    return size == 0 || check_message(type, (span){bytes, bytes + size}, &found) ||
           om_fail(error, OM_ERROR_INPUT, "%s: %s", *found.path ? found.path : type->short_name,
                   found.cause);
}
