/* Lists of messages as tables, whose columns are the messages' fields. */
#ifndef OM_SERVICE_ROWS_H
#define OM_SERVICE_ROWS_H

#include <protobuf-c/protobuf-c.h>

#include "base/table.h"

/* Fills a zeroed grid from `count` messages, and `source` with it. `name`, such as "jobs[]", is
 * what errors call the list, and must outlive the source. */
bool om_rows_to_source(const void *messages, size_t count, const char *name, om_grid *grid,
                       om_source *source, om_error *error);

#endif
