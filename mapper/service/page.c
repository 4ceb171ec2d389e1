#include "service/page.h"

enum {
    PAGE_BYTES = 1 << 20, /* and one item; none comes near the 3 MiB that this leaves */
    ITEM_OVERHEAD = 6
};

/* Returns false if the page filled up before the list ended. */
static bool fill(om_pager *pager, char *page, size_t *bytes, om_arena *arena)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(pager->type, pager->list->field);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (void *item;
         *bytes < PAGE_BYTES && (item = pager->list->get(pager->source, pager->index, arena));
         pager->index++) {
        g_ptr_array_add(items, item);
        *bytes += ITEM_OVERHEAD + (field->type == PROTOBUF_C_TYPE_STRING
                                       ? strlen(item)
                                       : protobuf_c_message_get_packed_size(item));
    }
    void **array = om_arena_allocate(arena, items->len, sizeof *array);
    for (guint i = 0; i < items->len; i++)
        array[i] = items->pdata[i];
    *(size_t *)(void *)(page + field->quantifier_offset) = items->len;
    *(void ***)(void *)(page + field->offset) = array;
    return *bytes < PAGE_BYTES;
}

bool om_pager_send(om_pager *pager, om_errand *errand, const void *head)
{
    g_autoptr(om_arena) arena = om_arena_new();
    char *page = om_arena_message(arena, pager->type);
    if (head)
        memcpy(page, head, pager->type->sizeof_message);
    size_t bytes = 0;
    for (; pager->list->field && fill(pager, page, &bytes, arena); pager->list++)
        pager->index = 0;
    om_errand_send(errand, page);
    return pager->list->field;
}
