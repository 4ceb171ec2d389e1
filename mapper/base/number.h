/* Numbers as people and spreadsheets write them: 1.5, 1,5, 1.5e9, 1 234 567, 1,234.5, 80%. */
#ifndef OM_BASE_NUMBER_H
#define OM_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double value; /* infinite if it overflows */
    char decimal; /* the decimal mark that this number proves, '.' or ',', or 0 */
    char doubt;   /* a mark that was read as decimal but could group thousands, as in 1,234; or 0 */
} om_number;

/* False unless all of `text` is one number. */
bool om_number_parse(const char *text, om_number *number);

/* Writes a number of 0 or more, padded with zeros to `width`, with no NUL. Returns its length. It
 * is for the millions of node and task numbers on which printf would spend most of a run. */
int om_number_write_whole(char *out, int64_t number, int width);

#endif
