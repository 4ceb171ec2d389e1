/* Sending long lists as a stream of messages that stock clients take. */
#ifndef OM_SERVICE_PAGE_H
#define OM_SERVICE_PAGE_H

#include "service/errand.h"

/* A repeated field of the reply. */
typedef struct {
    const char *field;
    /* Its next item, a message or a text, in the arena or lasting as long; NULL after the last.
     * `index` counts the items so far. */
    void *(*get)(void *source, int index, om_arena *arena);
} om_page_list;

typedef struct {
    const ProtobufCMessageDescriptor *type;
    const om_page_list *list; /* the one being sent; they end with one that has no field */
    void *source;
    int index;
} om_pager;

/* Sends the next page, into which `head`, which may be NULL, is copied. True if more may follow. */
bool om_pager_send(om_pager *pager, om_errand *errand, const void *head);

#endif
