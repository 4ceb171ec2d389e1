#include "base/hostlist.h"

#include <oppmap/limits.h>
#include <string.h>

#include "base/number.h"

enum {
    MAX_DIGITS = 18
};

typedef struct {
    gint64 first, last;
    int width, last_width;
} host_range;

static const char *read_digits(const char *text, gint64 *number, int *width)
{
    text += strspn(text, " ");
    *width = (int)strspn(text, "0123456789");
    if (*width == 0 || *width > MAX_DIGITS)
        return NULL;
    *number = g_ascii_strtoll(text, NULL, 10);
    return text + *width + strspn(text + *width, " ");
}

/* Reads "08-10" or "15". Returns the ',' or ']' after it, or NULL. */
static const char *read_range(const char *text, host_range *range)
{
    text = read_digits(text, &range->first, &range->width);
    range->last = range->first;
    range->last_width = range->width;
    if (text && *text == '-')
        text = read_digits(text + 1, &range->last, &range->last_width);
    return text && (*text == ',' || *text == ']') ? text : NULL;
}

/* Steps `cursor` from a '[' to its ']'. */
static const char *count_bracket(const char **cursor, double *count, int *width)
{
    *count = 0;
    *width = 0;
    do {
        host_range range = {0};
        *cursor = read_range(*cursor + 1, &range);
        if (!*cursor)
            return "a bracket must hold numbers and ranges, as in n[1-4,7]";
        if (range.last < range.first)
            return "a range runs backwards";
        *count += (double)(range.last - range.first + 1);
        *width = MAX(*width, MAX(range.width, range.last_width));
    } while (**cursor == ',');
    return NULL;
}

/* Steps `cursor` to the end of one pattern, such as r[1-2]n[1-4]. */
static const char *count_pattern(const char **cursor, double *count)
{
    int length = 0;
    *count = 1;
    for (; **cursor && **cursor != ',' && **cursor != ' '; ++*cursor) {
        double choices = 1;
        int width = 1;
        const char *fault = **cursor == '['             ? count_bracket(cursor, &choices, &width)
                            : **cursor == ']'           ? "a ']' has no '['"
                            : g_ascii_iscntrl(**cursor) ? "a name holds a control character"
                                                        : NULL;
        if (fault)
            return fault;
        *count *= choices;
        length += width;
        if (length > OM_MAX_NAME_BYTES)
            return "a name is longer than the limit of 255 bytes";
    }
    return length == 0 ? "a name is empty" : NULL;
}

const char *om_hostlist_count(const char *list, double *count)
{
    *count = 0;
    for (const char *cursor = list;; cursor++) {
        double names = 0;
        cursor += strspn(cursor, " ");
        const char *fault = count_pattern(&cursor, &names);
        if (fault)
            return fault;
        *count += names;
        cursor += strspn(cursor, " ");
        if (!*cursor)
            return NULL;
        if (*cursor != ',')
            return "a name holds a space; separate names with commas";
    }
}

typedef struct {
    char name[OM_MAX_NAME_BYTES + 1];
    om_host_fn *visit;
    void *context;
} expansion;

/* Completes the first `length` bytes of a name. Returns the end of the pattern, or NULL to stop. */
static const char *expand_pattern(expansion *state, const char *pattern, int length)
{
    while (*pattern && !strchr("[, ", *pattern))
        state->name[length++] = *pattern++;
    if (*pattern != '[') {
        state->name[length] = '\0';
        return state->visit(state->name, state->context) ? pattern : NULL;
    }
    const char *after = strchr(pattern, ']') + 1;
    const char *end = NULL;
    host_range range = {0};
    while (*pattern != ']') {
        pattern = read_range(pattern + 1, &range);
        for (gint64 number = range.first; number <= range.last; number++) {
            int digits = om_number_write_whole(state->name + length, number, range.width);
            end = expand_pattern(state, after, length + digits);
            if (!end)
                return NULL;
        }
    }
    return end;
}

bool om_hostlist_expand(const char *list, om_host_fn *visit, void *context)
{
    expansion state = {.visit = visit, .context = context};
    while (*(list += strspn(list, ", "))) {
        list = expand_pattern(&state, list, 0);
        if (!list)
            return false;
    }
    return true;
}

om_hostlist_writer om_hostlist_writer_new(void)
{
    return (om_hostlist_writer){.text = g_string_new(NULL), .stem = g_string_new(NULL)};
}

static void append_number(om_hostlist_writer *writer, gint64 number)
{
    char digits[MAX_DIGITS + 1];
    g_string_append_len(writer->text, digits, om_number_write_whole(digits, number, writer->width));
}

static void close_range(om_hostlist_writer *writer)
{
    append_number(writer, writer->first);
    if (writer->last > writer->first) {
        g_string_append_c(writer->text, '-');
        append_number(writer, writer->last);
    }
}

static void close_bracket(om_hostlist_writer *writer)
{
    if (writer->names > 0)
        close_range(writer);
    if (writer->names > 1) {
        g_string_insert_c(writer->text, (gssize)writer->opened, '[');
        g_string_append_c(writer->text, ']');
    }
    writer->names = 0;
}

void om_hostlist_writer_add(om_hostlist_writer *writer, const char *name)
{
    size_t stem = strlen(name);
    int width = 0;
    for (; stem > 0 && width < MAX_DIGITS && g_ascii_isdigit(name[stem - 1]); stem--)
        width++;
    gint64 number = g_ascii_strtoll(name + stem, NULL, 10);

    if (writer->names > 0 && width > 0 && writer->stem->len == stem &&
        memcmp(writer->stem->str, name, stem) == 0) {
        writer->names++;
        bool padded_alike = width == writer->width || (width > writer->width && name[stem] != '0');
        if (number == writer->last + 1 && padded_alike) {
            writer->last = number;
            return;
        }
        close_range(writer);
        g_string_append_c(writer->text, ',');
    } else {
        close_bracket(writer);
        if (writer->text->len > 0)
            g_string_append_c(writer->text, ',');
        g_string_append_len(writer->text, name, (gssize)stem);
        g_string_append_len(g_string_truncate(writer->stem, 0), name, (gssize)stem);
        writer->opened = writer->text->len;
        writer->names = width > 0;
    }
    writer->first = writer->last = number;
    writer->width = width;
}

char *om_hostlist_writer_finish(om_hostlist_writer *writer)
{
    close_bracket(writer);
    g_string_free(writer->stem, TRUE);
    return g_string_free(writer->text, FALSE);
}
