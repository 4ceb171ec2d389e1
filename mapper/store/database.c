/* Reading a database that another process may be writing. */
#include <oppmap/database.h>

#include "store/replay.h"
#include "store/tables.h"

static om_input *read_input(const char *path, const om_files *files, bool is_whole, om_error *error)
{
    g_autoptr(om_sql) sql = om_sql_open(path, false, error);
    if (!sql)
        return NULL;
    g_auto(om_archive) archive = {0};
    om_sql_begin(sql, error);
    om_tables_read(sql, &archive);
    if (!om_sql_end(sql, true))
        return NULL;
    g_auto(om_replay) replay = {.archive = &archive, .name = path};
    om_stored_profiles stored = om_replay_profiles(&replay);
    return om_input_from_files(files, is_whole, &stored, error);
}

om_input *om_database_read_input(const char *path, const om_files *files, om_error *error)
{
    return read_input(path, files, true, error);
}

om_input *om_database_read_profiles(const char *path, const om_files *files, om_error *error)
{
    return read_input(path, files, false, error);
}
