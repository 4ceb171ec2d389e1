/* The database file, and running statements on it. The first failure sticks: later calls do nothing
 * until the transaction ends, so a caller checks once. */
#ifndef OM_STORE_SQL_H
#define OM_STORE_SQL_H

#include <sqlite3.h>

#include "base/error.h"

typedef struct {
    sqlite3 *handle;
    char *path;
    int lock; /* the descriptor that keeps other writers out, or -1 */
    om_error *error;
    bool failed;
} om_sql;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* A writer makes the file if there is none, and is its only writer until it closes it. */
om_sql *om_sql_open(const char *path, bool is_writer, om_error *error);

/* Takes NULL. */
void om_sql_close(om_sql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(om_sql, om_sql_close)

/* Failures from here to the end of the transaction fill `error`. */
void om_sql_begin(om_sql *sql, om_error *error);

/* Commits, unless `keep` is false or anything failed. True if it did; the changes are then on
 * disk. */
bool om_sql_end(om_sql *sql, bool keep);

void om_sql_run(om_sql *sql, const char *statements);

/* NULL on failure, which SQLite's functions take. */
sqlite3_stmt *om_sql_prepare(om_sql *sql, const char *statement);

/* True if it gave a row. Otherwise the statement is ready to be bound and run again. */
bool om_sql_step(om_sql *sql, sqlite3_stmt *statement);

/* Says that the file holds something that oppmap never writes. */
void om_sql_fail_damaged(om_sql *sql, const char *what);

#endif
