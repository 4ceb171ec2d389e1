/* The lines of a UTF-8 file, gzipped or not, ended by LF, CRLF or CR. */
#ifndef OM_BASE_LINES_H
#define OM_BASE_LINES_H

#include <zlib.h>

#include "base/error.h"

typedef struct {
    char *text; /* the current line, without its ending; the caller may write to it */
    size_t length;
    int number;

    const char *path;
    om_error *error;
    bool failed, at_end;
    gzFile file;
    char *buffer;
    size_t capacity, start, end;
    size_t next_cr; /* no CR lies between `start` and here */
} om_lines;

/* `path` and `error` must outlive the reader. Close it whether or not this succeeds. */
bool om_lines_open(om_lines *lines, const char *path, om_error *error);

/* The same for text in memory, which is not gzipped. `path` is what messages call it. */
void om_lines_open_text(om_lines *lines, const char *path, const char *text, size_t size,
                        om_error *error);

/* False at the end of the file, and on failure, which sets `failed`. */
bool om_lines_next(om_lines *lines);

void om_lines_close(om_lines *lines);

#endif
