/* Telling from a file's other numbers whether one such as 1,234 is a decimal. */
#ifndef OM_BASE_MARKS_H
#define OM_BASE_MARKS_H

#include "base/error.h"
#include "base/number.h"

/* What the numbers have shown about '.' or ','. */
typedef struct {
    bool is_decimal;
    om_location doubt_at; /* the first number such as 1,234, if its line is above 0 */
    char doubt_text[16];
} om_mark;

/* Starts zeroed. */
typedef struct {
    om_mark point, comma;
} om_marks;

/* The texts of `at` must outlive the marks. */
void om_marks_note(om_marks *marks, om_number number, const char *text, om_location at);

/* A number such as 1,234 was read as decimal. That stands if the file's other numbers agree or,
 * where they tell nothing, if it is the mark that goes with the file's delimiter. */
bool om_marks_settle(const om_marks *marks, char delimiter, om_error *error);

#endif
