#include "base/lines.h"

#include <errno.h>
#include <oppmap/limits.h>
#include <stdint.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 128 * 1024
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

bool om_lines_open(om_lines *lines, const char *path, om_error *error)
{
    *lines = (om_lines){.path = path, .error = error, .capacity = FIRST_CAPACITY};
    lines->buffer = g_malloc(lines->capacity + 1);
    lines->file = gzopen(path, "rbe");
    lines->failed = !lines->file;
    return lines->file || om_fail(error, OM_ERROR_SYSTEM, "%s: %s", path, g_strerror(errno));
}

static bool fail(om_lines *lines, int line, const char *cause)
{
    lines->failed = true;
    return om_fail_at(lines->error, (om_location){.path = lines->path, .line = line}, "%s", cause);
}

static size_t find(const om_lines *lines, char byte, size_t limit)
{
    const char *found = memchr(lines->buffer + lines->start, byte, limit - lines->start);
    return found ? (size_t)(found - lines->buffer) : limit;
}

void om_lines_open_text(om_lines *lines, const char *path, const char *text, size_t size,
                        om_error *error)
{
    *lines = (om_lines){.path = path, .error = error, .at_end = true, .end = size};
    lines->buffer = memcpy(g_malloc(size + 1), text, size);
    lines->next_cr = find(lines, '\r', size);
}

static bool refill(om_lines *lines)
{
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    if (lines->end >= OM_MAX_ROW_BYTES)
        return fail(lines, lines->number + 1, "the line is longer than the limit of 16 MiB");
    if (lines->end == lines->capacity) {
        lines->capacity *= 2;
        lines->buffer = g_realloc(lines->buffer, lines->capacity + 1);
    }

    unsigned room = (unsigned)(lines->capacity - lines->end);
    int count = gzread(lines->file, lines->buffer + lines->end, room);
    int code = Z_OK;
    const char *cause = gzerror(lines->file, &code);
    if (code != Z_OK) {
        lines->failed = true;
        return om_fail(lines->error, code == Z_ERRNO ? OM_ERROR_SYSTEM : OM_ERROR_INPUT, "%s",
                       cause);
    }
    lines->end += count;
    lines->at_end = count == 0;
    lines->next_cr = find(lines, '\r', lines->end);
    return true;
}

/* Spares nearly every line the slower check for UTF-8. */
static bool is_plain_ascii(const char *text, size_t length)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t seen = 0;
    uint64_t word = 0;
    if (length < sizeof word)
        return false;
    for (size_t i = 0; i < length; i += sizeof word) {
        memcpy(&word, text + MIN(i, length - sizeof word), sizeof word);
        seen |= word | (word - ones); /* a NUL borrows, and so sets its top bit */
    }
    return (seen & (ones << 7)) == 0;
}

bool om_lines_next(om_lines *lines)
{
    size_t stop = 0;
    for (;;) {
        if (lines->failed || (lines->at_end && lines->start >= lines->end))
            return false;
        if (lines->next_cr < lines->start)
            lines->next_cr = find(lines, '\r', lines->end);
        stop = find(lines, '\n', lines->next_cr);
        /* One more byte is needed to tell CR from CRLF. */
        if (lines->at_end || stop + 1 < lines->end)
            break;
        refill(lines);
    }

    char *ending = lines->buffer + stop;
    bool crlf = stop + 1 < lines->end && ending[0] == '\r' && ending[1] == '\n';
    *ending = '\0';
    lines->text = lines->buffer + lines->start;
    lines->start = MIN(stop + 1 + crlf, lines->end);
    if (lines->text[0] == BYTE_ORDER_MARK[0] && g_str_has_prefix(lines->text, BYTE_ORDER_MARK))
        lines->text += strlen(BYTE_ORDER_MARK);
    lines->length = ending - lines->text;
    if (++lines->number == G_MAXINT)
        return fail(lines, 0, "the file has too many lines");
    if (!is_plain_ascii(lines->text, lines->length) &&
        !g_utf8_validate_len(lines->text, lines->length, NULL))
        return fail(lines, lines->number, "this is not UTF-8 text; save the file as CSV UTF-8");
    return true;
}

void om_lines_close(om_lines *lines)
{
    if (lines->file)
        gzclose(lines->file);
    g_free(lines->buffer);
}
