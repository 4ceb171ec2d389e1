#include "service/rows.h"

#include "service/fields.h"

/* Returns what is wrong with an item, or NULL. */
static const char *add_list(om_grid *grid, const ProtobufCFieldDescriptor *field,
                            const char *message)
{
    size_t count = *(const size_t *)(const void *)(message + field->quantifier_offset);
    const void *items = *(const void *const *)(const void *)(message + field->offset);
    om_grid_add_text(grid, NULL);
    for (size_t i = 0; i < count; i++) {
        char digits[16];
        const char *item = digits;
        if (field->type == PROTOBUF_C_TYPE_STRING)
            item = ((const char *const *)items)[i];
        else
            g_snprintf(digits, sizeof digits, "%u", ((const uint32_t *)items)[i]);
        if (!*item || strchr(item, '&'))
            return *item ? "an item holds '&'; give each name as an item of its own"
                         : "an item is empty";
        om_grid_add_item(grid, '&', item);
    }
    return NULL;
}

static void add_cell(om_grid *grid, const ProtobufCFieldDescriptor *field, const void *message)
{
    const void *value = (const char *)message + field->offset;
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        om_grid_add_text(grid, *(const char *const *)value);
        return;
    }
    if (!om_field_is_set(field, message)) {
        om_grid_add_text(grid, NULL);
        return;
    }
    double number = om_field_as_number(field, message);
    if (field->type == PROTOBUF_C_TYPE_ENUM)
        om_grid_add_text(
            grid,
            strrchr(protobuf_c_enum_descriptor_get_value(field->descriptor, (int)number)->name,
                    '_') +
                1);
    else
        om_grid_add_number(grid, number);
}

bool om_rows_to_source(const void *messages, size_t count, const char *name, om_grid *grid,
                       om_source *source, om_error *error)
{
    const ProtobufCMessage *const *rows = messages;
    *source = (om_source){.path = name, .grid = grid};
    for (size_t r = 0; r < count; r++) {
        const ProtobufCMessageDescriptor *type = rows[r]->descriptor;
        for (const ProtobufCFieldDescriptor *field = type->fields;
             field < type->fields + type->n_fields; field++) {
            const char *fault = NULL;
            if (r == 0)
                om_names_add(&grid->columns, field->name);
            if (field->label == PROTOBUF_C_LABEL_REPEATED)
                fault = add_list(grid, field, (const char *)rows[r]);
            else
                add_cell(grid, field, rows[r]);
            if (fault)
                return om_fail_at(error, (om_location){name, (int)r + 1, 0, field->name}, "%s",
                                  fault);
        }
    }
    return true;
}
