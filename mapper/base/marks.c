#include "base/marks.h"

void om_marks_note(om_marks *marks, om_number number, const char *text, om_location at)
{
    om_mark *mark = number.decimal == '.' || number.doubt == '.' ? &marks->point : &marks->comma;
    if (number.decimal) {
        mark->is_decimal = true;
    } else if (number.doubt && mark->doubt_at.line == 0) {
        mark->doubt_at = at;
        g_strlcpy(mark->doubt_text, text, sizeof mark->doubt_text);
    }
}

static bool settle(const om_mark *mark, const om_mark *other, bool is_usual, om_error *error)
{
    return mark->doubt_at.line == 0 || (!other->is_decimal && (mark->is_decimal || is_usual)) ||
           om_fail_at(error, mark->doubt_at,
                      "'%s' could be a decimal or have a thousands separator; write numbers "
                      "without thousands separators, and with one decimal mark throughout",
                      mark->doubt_text);
}

bool om_marks_settle(const om_marks *marks, char delimiter, om_error *error)
{
    return settle(&marks->point, &marks->comma, delimiter != ';', error) &&
           settle(&marks->comma, &marks->point, delimiter == ';', error);
}
