#include "base/number.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum {
    MAX_LENGTH = 400,
    EXACT_DIGITS = 15
};

static const char DIGITS[] = "0123456789";

static void note_mark(om_number *number, char mark, const char *digits, int before, int after)
{
    if (after == 3 && before >= 1 && before <= 3 && digits[0] != '0')
        number->doubt = mark;
    else
        number->decimal = mark;
}

/* Nearly every cell is a few digits and perhaps one mark. Up to 15 digits and their power of ten
 * are exact doubles, so one division rounds just as strtod would, in a fifth of the time. */
static bool parse_plain(const char *text, om_number *number)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t whole = 0;
    const char *mark = NULL;
    const char *c = text;
    for (; *c; c++) {
        if (*c >= '0' && *c <= '9')
            whole = whole * 10 + (*c - '0');
        else if (!mark && (*c == '.' || *c == ','))
            mark = c;
        else
            return false;
    }
    long digits = c - text - (mark != NULL);
    if (digits == 0 || digits > EXACT_DIGITS)
        return false;
    number->value = (double)whole;
    if (mark) {
        number->value /= powers[c - mark - 1];
        note_mark(number, *mark, text, (int)(mark - text), (int)(c - mark - 1));
    }
    return true;
}

/* The length of the thousands separator at `text`, if three digits and no more follow it. */
static size_t separator_length(const char *text)
{
    static const char *const separators[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        if (g_str_has_prefix(text, separators[i]))
            return strspn(text + strlen(separators[i]), DIGITS) == 3 ? strlen(separators[i]) : 0;
    return 0;
}

static const char *copy_digits(const char *text, GString *plain)
{
    size_t count = strspn(text, DIGITS);
    g_string_append_len(plain, text, (gssize)count);
    return text + count;
}

/* Copies the digits before the decimal mark, and returns what follows them. */
static const char *copy_whole_part(const char *text, GString *plain, om_number *number)
{
    const char *first = copy_digits(text, plain);
    size_t length = first > text && first - text <= 3 && *text != '0' ? separator_length(first) : 0;
    if (length == 0)
        return first;
    bool is_mark = *first == '.' || *first == ',';
    if (is_mark && first[4] != '.' && first[4] != ',')
        return first; /* a lone mark is read as decimal */
    if (is_mark)
        number->decimal = *first == '.' ? ',' : '.';
    const char *rest = first;
    while (separator_length(rest) == length && strncmp(rest, first, length) == 0)
        rest = copy_digits(rest + length, plain);
    return rest;
}

static bool parse_formatted(const char *text, om_number *number)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    if (*text == '+' || *text == '-')
        g_string_append_c(plain, *text++);
    const char *rest = copy_whole_part(text, plain, number);
    if (*rest == '.' || *rest == ',') {
        const char *mark = rest;
        if (number->decimal && number->decimal != *mark)
            return false;
        g_string_append_c(plain, '.');
        rest = copy_digits(mark + 1, plain);
        bool has_exponent = g_ascii_tolower(*rest) == 'e';
        note_mark(number, *mark, text, (int)(mark - text),
                  has_exponent ? 0 : (int)(rest - mark - 1));
    }
    if (g_ascii_tolower(*rest) == 'e') {
        g_string_append_c(plain, *rest++);
        if (*rest == '+' || *rest == '-')
            g_string_append_c(plain, *rest++);
        rest = copy_digits(rest, plain);
    }

    char *end = NULL;
    number->value = g_ascii_strtod(plain->str, &end);
    if (end == plain->str || *end)
        return false;
    if (number->value == 0 && strcspn(plain->str, "123456789") < strcspn(plain->str, "eE"))
        number->value = G_MINDOUBLE; /* an underflow must not pass for the 0 of "cannot run" */
    if (strcmp(rest, "%") == 0 || strcmp(rest, " %") == 0 || strcmp(rest, "\u00a0%") == 0)
        number->value /= 100;
    else if (*rest)
        return false;
    return true;
}

bool om_number_parse(const char *text, om_number *number)
{
    *number = (om_number){0};
    return parse_plain(text, number) ||
           (strlen(text) < MAX_LENGTH && parse_formatted(text, number));
}

int om_number_write_whole(char *out, int64_t number, int width)
{
    int length = 1;
    for (int64_t rest = number / 10; rest > 0; rest /= 10)
        length++;
    length = MAX(length, width);
    for (int i = length - 1; i >= 0; i--, number /= 10)
        out[i] = (char)('0' + number % 10);
    return length;
}
