/* Copying the library's structs to and from messages whose fields have the same names. */
#ifndef OM_SERVICE_FIELDS_H
#define OM_SERVICE_FIELDS_H

#include "oppmap/v1/mapper.pb-c.h"
#include "rpc/wire.h"

typedef struct om_layout_of om_layout_of;

/* Its C type follows from the field's: a double, int, uint64_t, bool or text; an enum whose values
 * are one below the message's; or a struct. */
typedef struct {
    const char *name;
    size_t offset;
    const om_layout_of *inner; /* of a struct */
} om_member;

struct om_layout_of {
    const ProtobufCMessageDescriptor *type;
    size_t size;
    const om_member *members; /* ends with one that has no name */
};

extern const om_layout_of om_layout_of_settings, om_layout_of_summary, om_layout_of_changes,
    om_layout_of_job, om_layout_of_app, om_layout_of_group, om_layout_of_member, om_layout_of_step,
    om_layout_of_slower_job, om_layout_of_task, om_layout_of_ranked_app, om_layout_of_start,
    om_layout_of_seat;

/* The message points to the struct's texts. */
void *om_fields_to_message(om_arena *arena, const om_layout_of *layout, const void *source);

/* For a repeated field, from an array of structs. */
void *om_fields_to_messages(om_arena *arena, const om_layout_of *layout, const void *array,
                            int count);

/* Leaves a member as it is if its field is an absent oneof or an unspecified enum. Texts are copied
 * into `texts`, and empty ones become NULL. */
void om_fields_from_message(const om_layout_of *layout, const void *message, void *target,
                            GStringChunk *texts);

/* From a repeated field into an array of structs, which it zeroes first. */
void om_fields_from_messages(const om_layout_of *layout, const void *messages, size_t count,
                             void *array, GStringChunk *texts);

/* For a single field that holds a number, a bool or an enum. Outside a oneof, 0 is not set. */
bool om_field_is_set(const ProtobufCFieldDescriptor *field, const void *message);
double om_field_as_number(const ProtobufCFieldDescriptor *field, const void *message);

#endif
