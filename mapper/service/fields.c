#include "service/fields.h"

#include <string.h>

static uint32_t *case_of(const ProtobufCFieldDescriptor *field, const void *message)
{
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF
               ? (uint32_t *)(void *)((char *)message + field->quantifier_offset)
               : NULL;
}

double om_field_as_number(const ProtobufCFieldDescriptor *field, const void *message)
{
    const void *value = (const char *)message + field->offset;
    switch (field->type) {
    case PROTOBUF_C_TYPE_DOUBLE:
        return *(const double *)value;
    case PROTOBUF_C_TYPE_INT64:
        return (double)*(const int64_t *)value;
    case PROTOBUF_C_TYPE_UINT32:
        return *(const uint32_t *)value;
    default:
        return *(const int32_t *)value;
    }
}

bool om_field_is_set(const ProtobufCFieldDescriptor *field, const void *message)
{
    const uint32_t *chosen = case_of(field, message);
    return chosen ? *chosen == field->id : om_field_as_number(field, message) != 0;
}

static size_t plain_size(const ProtobufCFieldDescriptor *field)
{
    return field->type == PROTOBUF_C_TYPE_INT32 ? sizeof(int32_t) : sizeof(uint64_t);
}

void *om_fields_to_message(om_arena *arena, const om_layout_of *layout, const void *source)
{
    char *message = om_arena_message(arena, layout->type);
    for (const om_member *member = layout->members; member->name; member++) {
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(layout->type, member->name);
        const void *from = (const char *)source + member->offset;
        void *to = message + field->offset;
        if (field->type == PROTOBUF_C_TYPE_STRING)
            *(const char **)to = *(const char *const *)from ? *(const char *const *)from : "";
        else if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            *(void **)to = om_fields_to_message(arena, member->inner, from);
        else if (field->type == PROTOBUF_C_TYPE_ENUM)
            *(int *)to = *(const int *)from + 1;
        else if (field->type == PROTOBUF_C_TYPE_BOOL)
            *(protobuf_c_boolean *)to = *(const bool *)from;
        else
            memcpy(to, from, plain_size(field));
        if (case_of(field, message))
            *case_of(field, message) = field->id;
    }
    return message;
}

void om_fields_from_message(const om_layout_of *layout, const void *message, void *target,
                            GStringChunk *texts)
{
    for (const om_member *member = layout->members; member->name && message; member++) {
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(layout->type, member->name);
        const void *from = (const char *)message + field->offset;
        void *to = (char *)target + member->offset;
        if ((case_of(field, message) || field->type == PROTOBUF_C_TYPE_ENUM) &&
            !om_field_is_set(field, message))
            continue;
        if (field->type == PROTOBUF_C_TYPE_STRING)
            *(char **)to =
                **(char *const *)from ? g_string_chunk_insert(texts, *(char *const *)from) : NULL;
        else if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            om_fields_from_message(member->inner, *(void *const *)from, to, texts);
        else if (field->type == PROTOBUF_C_TYPE_ENUM)
            *(int *)to = *(const int *)from - 1;
        else if (field->type == PROTOBUF_C_TYPE_BOOL)
            *(bool *)to = *(const protobuf_c_boolean *)from;
        else
            memcpy(to, from, plain_size(field));
    }
}

void *om_fields_to_messages(om_arena *arena, const om_layout_of *layout, const void *array,
                            int count)
{
    void **messages = om_arena_allocate(arena, count, sizeof *messages);
    for (int i = 0; i < count; i++)
        messages[i] = om_fields_to_message(arena, layout, (const char *)array + i * layout->size);
    return messages;
}

void om_fields_from_messages(const om_layout_of *layout, const void *messages, size_t count,
                             void *array, GStringChunk *texts)
{
    memset(array, 0, count * layout->size);
    for (size_t i = 0; i < count; i++)
        om_fields_from_message(layout, ((const void *const *)messages)[i],
                               (char *)array + i * layout->size, texts);
}
