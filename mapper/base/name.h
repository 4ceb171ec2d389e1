/* What a table can hold as a name. */
#ifndef OM_BASE_NAME_H
#define OM_BASE_NAME_H

#include <oppmap/limits.h>

#include "base/error.h"

/* For UTF-8 text. NULL, or what is wrong, worded to follow "the name". */
static inline const char *om_name_fault(const char *name)
{
    const char *c = name;
    while ((unsigned char)*c >= ' ' && *c != '\x7f' &&
           !(*c == '\xc2' && (unsigned char)c[1] < 0xa0))
        c++;
    if (*c)
        return "holds a line break or another control character";
    if (c - name > OM_MAX_NAME_BYTES)
        return "is longer than the limit of 255 bytes";
    return c > name && (*name == ' ' || c[-1] == ' ') ? "starts or ends with a space" : NULL;
}

/* For a name from the command line, which may be NULL. */
static inline bool om_name_check_option(const char *option, const char *name, om_error *error)
{
    const char *fault = !name                              ? NULL
                        : !*name                           ? "is empty"
                        : !g_utf8_validate(name, -1, NULL) ? "is not UTF-8"
                                                           : om_name_fault(name);
    return !fault || om_fail(error, OM_ERROR_SETTINGS, "--%s: the name %s", option, fault);
}

#endif
