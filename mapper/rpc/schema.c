/* Indexes the descriptors that the build embeds. */
#include "rpc/schema.h"

#include "outline.pb-c.h"

/* A packed FileDescriptorSet, from proto/CMakeLists.txt. */
extern const unsigned char om_descriptors[];
extern const size_t om_descriptors_size;

typedef struct {
    om_schema_index *index;
    ProtobufCBinaryData *file;
} filing;

/* Returns the full name, which the index owns. */
static char *add_symbol(filing into, const char *scope, const char *name)
{
    g_autofree char *joined = g_strconcat(scope, ".", name, NULL);
    char *symbol = om_arena_copy_text(into.index->arena, joined);
    g_hash_table_insert(into.index->symbols, symbol, into.file);
    return symbol;
}

static void add_members(filing into, const char *scope, Om__Outline__Member **members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_symbol(into, scope, members[i]->name);
}

/* An enum's values are its siblings, not its children. */
static void add_enums(filing into, const char *scope, Om__Outline__Group **enums, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_symbol(into, scope, enums[i]->name);
        add_members(into, scope, enums[i]->members, enums[i]->n_members);
    }
}

static void add_messages(filing into, const char *scope, Om__Outline__Message **messages,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Om__Outline__Message *message = messages[i];
        const char *name = add_symbol(into, scope, message->name);
        add_members(into, name, message->fields, message->n_fields);
        add_members(into, name, message->oneofs, message->n_oneofs);
        add_enums(into, name, message->enums, message->n_enums);
        add_messages(into, name, message->messages, message->n_messages);
    }
}

static void *unpack(om_schema_index *index, const ProtobufCMessageDescriptor *type,
                    const uint8_t *bytes, size_t size)
{
    om_error error;
    void *message =
        om_wire_unpack(index->arena, type, (om_payload){bytes, size, false, G_MAXINT}, &error);
    g_assert(message);
    return message;
}

static void add_file(filing into)
{
    const Om__Outline__File *file =
        unpack(into.index, &om__outline__file__descriptor, into.file->data, into.file->len);
    g_hash_table_insert(into.index->files, file->name, into.file);
    add_messages(into, file->package, file->messages, file->n_messages);
    add_enums(into, file->package, file->enums, file->n_enums);
    for (size_t i = 0; i < file->n_services; i++) {
        const Om__Outline__Group *service = file->services[i];
        char *name = add_symbol(into, file->package, service->name);
        add_members(into, name, service->members, service->n_members);
        g_ptr_array_add(into.index->services, name);
    }
}

om_schema_index *om_schema_index_new(void)
{
    om_schema_index *index = g_new(om_schema_index, 1);
    *index = (om_schema_index){.arena = om_arena_new(),
                               .files = g_hash_table_new(g_str_hash, g_str_equal),
                               .symbols = g_hash_table_new(g_str_hash, g_str_equal),
                               .services = g_ptr_array_new()};
    const Om__Outline__Files *set =
        unpack(index, &om__outline__files__descriptor, om_descriptors, om_descriptors_size);
    for (size_t i = 0; i < set->n_files; i++)
        add_file((filing){index, &set->files[i]});
    return index;
}

void om_schema_index_free(om_schema_index *index)
{
    g_hash_table_unref(index->files);
    g_hash_table_unref(index->symbols);
    g_ptr_array_unref(index->services);
    om_arena_free(index->arena);
    g_free(index);
}
