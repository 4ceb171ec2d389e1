#include "store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x6f70706d, /* "oppm" */
    SCHEMA_VERSION = 1,
    BUSY_TIMEOUT_MS = 5000
};

/* The columns are those of machines.csv and profiles.csv. */
static const char SCHEMA[] =
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value ANY) STRICT;\n"
    "CREATE TABLE machines (machine TEXT NOT NULL UNIQUE, slots INTEGER NOT NULL, mhz TEXT,\n"
    "  idle_watts REAL, sleep_watts REAL, other_watts REAL, memory_gb REAL) STRICT;\n"
    "CREATE TABLE batches (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,\n"
    "  digest TEXT NOT NULL) STRICT;\n"
    "CREATE TABLE observations (id INTEGER PRIMARY KEY, batch INTEGER NOT NULL,\n"
    "  app TEXT NOT NULL, machine TEXT NOT NULL, mhz INTEGER, corunners TEXT NOT NULL,\n"
    "  ips REAL, rate REAL, seconds REAL, watts REAL, package_watts REAL,\n"
    "  unix_seconds INTEGER NOT NULL) STRICT;\n";

static void note_failure(om_sql *sql)
{
    /* sqlite3_system_errno is not set when it is a commit that fails. */
    int cause = errno;
    int code = sqlite3_errcode(sql->handle);
    cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? cause : 0;
    sql->failed = true;
    if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        om_fail(sql->error, OM_ERROR_LIMIT, "%s: the disk is full, so nothing was changed",
                sql->path);
    else
        om_fail(sql->error, OM_ERROR_SYSTEM, "%s: %s", sql->path,
                cause ? g_strerror(cause) : sqlite3_errmsg(sql->handle));
}

void om_sql_fail_damaged(om_sql *sql, const char *what)
{
    if (!sql->failed)
        om_fail(sql->error, OM_ERROR_INPUT, "%s is damaged: %s", sql->path, what);
    sql->failed = true;
}

void om_sql_run(om_sql *sql, const char *statements)
{
    if (!sql->failed && sqlite3_exec(sql->handle, statements, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(sql);
}

sqlite3_stmt *om_sql_prepare(om_sql *sql, const char *statement)
{
    sqlite3_stmt *prepared = NULL;
    if (!sql->failed &&
        sqlite3_prepare_v2(sql->handle, statement, -1, &prepared, NULL) != SQLITE_OK)
        note_failure(sql);
    return prepared;
}

bool om_sql_step(om_sql *sql, sqlite3_stmt *statement)
{
    int code = sql->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        note_failure(sql);
    sqlite3_reset(statement);
    return false;
}

void om_sql_begin(om_sql *sql, om_error *error)
{
    sql->error = error;
    sql->failed = false;
    om_sql_run(sql, sql->lock >= 0 ? "BEGIN IMMEDIATE" : "BEGIN");
}

bool om_sql_end(om_sql *sql, bool keep)
{
    if (keep)
        om_sql_run(sql, "COMMIT");
    /* SQLite rolls back by itself after some failures, but not after all. */
    if (!sqlite3_get_autocommit(sql->handle))
        sqlite3_exec(sql->handle, "ROLLBACK", NULL, NULL, NULL);
    return keep && !sql->failed;
}

static int query(om_sql *sql, const char *statement)
{
    g_autoptr(sqlite3_stmt) prepared = om_sql_prepare(sql, statement);
    return om_sql_step(sql, prepared) ? sqlite3_column_int(prepared, 0) : 0;
}

static bool create_schema(om_sql *sql)
{
    g_autofree char *marks = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, SCHEMA_VERSION);
    om_sql_begin(sql, sql->error);
    om_sql_run(sql, SCHEMA);
    om_sql_run(sql, marks);
    return om_sql_end(sql, true);
}

/* Nothing is written before the file is known to be ours, or empty. */
static bool prepare_file(om_sql *sql)
{
    int application = query(sql, "PRAGMA application_id");
    int version = query(sql, "PRAGMA user_version");
    bool is_new = sql->lock >= 0 && query(sql, "SELECT count(*) FROM sqlite_schema") == 0;
    if (sql->failed)
        return false;
    if (application != APPLICATION_ID && !is_new)
        return om_fail(sql->error, OM_ERROR_INPUT, "%s is not an oppmap database", sql->path);
    if (version > SCHEMA_VERSION)
        return om_fail(sql->error, OM_ERROR_INPUT,
                       "%s has schema version %d, and this oppmap reads up to %d; upgrade oppmap",
                       sql->path, version, SCHEMA_VERSION);
    if (sql->lock >= 0)
        om_sql_run(sql, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                        "PRAGMA journal_size_limit = 8388608");
    return !sql->failed && (!is_new || create_schema(sql));
}

/* The writer keeps the rows in memory too, so a second one would work from a stale copy. */
static bool lock(om_sql *sql)
{
    sql->lock = open(sql->path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (sql->lock >= 0 && flock(sql->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return om_fail(sql->error, OM_ERROR_SYSTEM, "%s: %s", sql->path,
                   errno == EWOULDBLOCK ? "another oppmap is using it" : g_strerror(errno));
}

om_sql *om_sql_open(const char *path, bool is_writer, om_error *error)
{
    g_autoptr(om_sql) sql = g_new(om_sql, 1);
    *sql = (om_sql){.path = g_strdup(path), .lock = -1, .error = error};
    if (is_writer && !lock(sql))
        return NULL;
    /* To SQLite, ":memory:" and "file:x" are not plain file names. */
    g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    int flags = SQLITE_OPEN_NOMUTEX | (is_writer ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    if (sqlite3_open_v2(plain, &sql->handle, flags, NULL) != SQLITE_OK) {
        note_failure(sql);
        return NULL;
    }
    sqlite3_busy_timeout(sql->handle, BUSY_TIMEOUT_MS);
    /* A reader that may not write to the folder needs the log's files to be there. */
    sqlite3_file_control(sql->handle, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});
    return prepare_file(sql) ? g_steal_pointer(&sql) : NULL;
}

void om_sql_close(om_sql *sql)
{
    if (!sql)
        return;
    sqlite3_close(sql->handle);
    /* Only now: closing any descriptor of the file drops SQLite's own locks on it. */
    if (sql->lock >= 0)
        close(sql->lock);
    g_free(sql->path);
    g_free(sql);
}
