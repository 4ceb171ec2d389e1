#include "store/tables.h"

#include <oppmap/limits.h>

/* The columns of `observations`. */
enum {
    ID,
    BATCH,
    APP,
    MACHINE,
    MHZ,
    CORUNNERS,
    IPS,
    WATTS = IPS + 3,
    PACKAGE_WATTS,
    UNIX_SECONDS
};

static const char *text_of(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static double number_of(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static void read_machines(om_sql *sql, om_cluster *machines)
{
    g_autoptr(sqlite3_stmt) row = om_sql_prepare(sql, "SELECT * FROM machines ORDER BY rowid");
    g_auto(om_grid) grid = {0};
    for (int c = 0; c < sqlite3_column_count(row); c++)
        om_names_add(&grid.columns, sqlite3_column_name(row, c));
    while (om_sql_step(sql, row))
        for (int c = 0; c < sqlite3_column_count(row); c++)
            if (sqlite3_column_type(row, c) == SQLITE_FLOAT)
                om_grid_add_number(&grid, sqlite3_column_double(row, c));
            else
                om_grid_add_text(&grid, text_of(row, c));

    om_error error;
    om_source source = {.path = "the stored machine types", .grid = &grid};
    if (grid.cells.count == 0)
        machines->machines_path = g_strdup(source.path);
    else if (!om_cluster_read_machines(machines, source, &error))
        om_sql_fail_damaged(sql, error.message);
}

/* `numbers` gets each batch's id in SQL, under its number in the archive. */
static void read_batches(om_sql *sql, om_archive *archive, om_keys *numbers)
{
    g_autoptr(sqlite3_stmt) row = om_sql_prepare(sql, "SELECT * FROM batches ORDER BY id");
    while (om_sql_step(sql, row)) {
        om_digest digest;
        g_strlcpy(digest.text, text_of(row, 2), sizeof digest.text);
        if (om_archive_add_batch(archive, text_of(row, 1), digest) !=
            om_keys_add(numbers, &(gint64){sqlite3_column_int64(row, 0)}, sizeof(gint64)))
            om_sql_fail_damaged(sql, "two batches have one name");
    }
}

/* Cuts `list` in place. */
static int split_corunners(char *list, const char **names)
{
    int count = 0;
    char *rest = NULL;
    for (char *name = strtok_r(list, "&", &rest); name && count + 1 < OM_MAX_SLOTS;
         name = strtok_r(NULL, "&", &rest))
        names[count++] = name;
    return count;
}

static void read_observations(om_sql *sql, om_archive *archive, const om_keys *batches)
{
    g_autoptr(sqlite3_stmt) row = om_sql_prepare(sql, "SELECT * FROM observations ORDER BY id");
    g_autoptr(GString) list = g_string_new(NULL);
    const char *corunners[OM_MAX_SLOTS];
    while (om_sql_step(sql, row)) {
        om_observation observation = {.app = text_of(row, APP),
                                      .machine = text_of(row, MACHINE),
                                      .mhz = sqlite3_column_int(row, MHZ),
                                      .corunners = corunners,
                                      .value = NAN,
                                      .watts = number_of(row, WATTS),
                                      .package_watts = number_of(row, PACKAGE_WATTS),
                                      .unix_seconds = sqlite3_column_int64(row, UNIX_SECONDS)};
        observation.corunner_count =
            split_corunners(g_string_assign(list, text_of(row, CORUNNERS))->str, corunners);
        for (int unit = 0; unit < 3 && isnan(observation.value); unit++) {
            observation.unit = OM_FIELD_IPS + unit;
            observation.value = number_of(row, IPS + unit);
        }
        int batch =
            om_keys_find(batches, &(gint64){sqlite3_column_int64(row, BATCH)}, sizeof(gint64));
        if (batch < 0 || !om_observation_is_sound(&observation))
            om_sql_fail_damaged(sql, "an observation has no batch, or a value out of range");
        om_archive_add(archive, sqlite3_column_int64(row, ID), batch, &observation);
    }
}

void om_tables_read(om_sql *sql, om_archive *archive)
{
    g_autoptr(sqlite3_stmt) setting =
        om_sql_prepare(sql, "SELECT value FROM settings WHERE name = 'half_life_seconds'");
    while (om_sql_step(sql, setting))
        archive->half_life_seconds = sqlite3_column_double(setting, 0);
    g_auto(om_keys) batches = {0};
    read_machines(sql, &archive->machines);
    read_batches(sql, archive, &batches);
    read_observations(sql, archive, &batches);
}

/* What is unknown or unlimited is NULL. */
static void bind_number(sqlite3_stmt *statement, int column, double number)
{
    if (isfinite(number))
        sqlite3_bind_double(statement, column + 1, number);
    else
        sqlite3_bind_null(statement, column + 1);
}

static void bind_text(sqlite3_stmt *statement, int column, const char *text)
{
    sqlite3_bind_text(statement, column + 1, text, -1, SQLITE_STATIC);
}

void om_tables_set_half_life(om_sql *sql, double half_life_seconds)
{
    g_autoptr(sqlite3_stmt) put =
        om_sql_prepare(sql, "INSERT INTO settings VALUES ('half_life_seconds', coalesce(?1, 0.0)) "
                            "ON CONFLICT DO UPDATE SET value = ?1 WHERE value != ?1");
    bind_number(put, 0, half_life_seconds);
    om_sql_step(sql, put);
}

void om_tables_put_machines(om_sql *sql, const om_cluster *machines)
{
    /* A type keeps its place, on which a seed's plan depends. */
    g_autoptr(sqlite3_stmt) put = om_sql_prepare(
        sql, "INSERT INTO machines VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET "
             "(slots, mhz, idle_watts, sleep_watts, other_watts, memory_gb) = "
             "(?2, ?3, ?4, ?5, ?6, ?7)");
    for (int m = 0; m < machines->machines.count; m++) {
        const om_machine *type = &machines->machines.at[m];
        g_autoptr(GString) clocks = g_string_new(NULL);
        for (int i = 0; i < type->clock_count; i++)
            g_string_append_printf(clocks, "%s%d", i ? "&" : "",
                                   machines->listed_mhz.at[type->first_clock + i]);
        bind_text(put, 0, om_names_get(&machines->machine_names, m));
        bind_number(put, 1, type->slots);
        bind_text(put, 2, clocks->str);
        bind_number(put, 3, type->idle_watts);
        bind_number(put, 4, type->sleep_watts);
        bind_number(put, 5, type->other_watts);
        bind_number(put, 6, type->memory_gb);
        om_sql_step(sql, put);
    }
}

static void bind_observation(sqlite3_stmt *add, const om_observation *row, GString *list)
{
    g_string_truncate(list, 0);
    for (int i = 0; i < row->corunner_count; i++)
        g_string_append(i ? g_string_append_c(list, '&') : list, row->corunners[i]);
    bind_text(add, APP, row->app);
    bind_text(add, MACHINE, row->machine);
    bind_number(add, MHZ, row->mhz > 0 ? (double)row->mhz : NAN);
    bind_text(add, CORUNNERS, list->str);
    for (int unit = 0; unit < 3; unit++)
        bind_number(add, IPS + unit, (int)row->unit == OM_FIELD_IPS + unit ? row->value : NAN);
    bind_number(add, WATTS, row->watts);
    bind_number(add, PACKAGE_WATTS, row->package_watts);
    sqlite3_bind_int64(add, UNIX_SECONDS + 1, row->unix_seconds);
}

void om_tables_add_batch(om_sql *sql, const char *id, const om_batch *batch, gint64 first_id)
{
    g_autoptr(sqlite3_stmt) name = om_sql_prepare(sql, "INSERT INTO batches VALUES (NULL, ?, ?)");
    bind_text(name, 0, id);
    bind_text(name, 1, batch->digest.text);
    om_sql_step(sql, name);

    g_autoptr(sqlite3_stmt) add =
        om_sql_prepare(sql, "INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    sqlite3_bind_int64(add, BATCH + 1, sqlite3_last_insert_rowid(sql->handle));
    g_autoptr(GString) list = g_string_new(NULL);
    const char *corunners[OM_MAX_SLOTS];
    for (int i = 0; i < batch->rows.records.count && !sql->failed; i++) {
        om_observation row = om_archive_get(&batch->rows, i, corunners);
        sqlite3_bind_int64(add, ID + 1, first_id + i);
        bind_observation(add, &row, list);
        om_sql_step(sql, add);
    }
}

void om_tables_delete(om_sql *sql, const om_archive *archive, const om_ints *records)
{
    g_autoptr(sqlite3_stmt) drop = om_sql_prepare(sql, "DELETE FROM observations WHERE id = ?");
    for (int i = 0; i < records->count; i++) {
        sqlite3_bind_int64(drop, 1, archive->records.at[records->at[i]].id);
        om_sql_step(sql, drop);
    }
    om_sql_run(sql, "DELETE FROM batches WHERE id NOT IN (SELECT batch FROM observations)");
}
