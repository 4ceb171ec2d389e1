#include "support.h"

#include "base/table.h"

enum {
    NAME,
    TOP_SPEED,
    COLUMN_COUNT
};

static const om_column COLUMNS[] = {{"name", OM_REQUIRED}, {"top_speed", OM_OPTIONAL}};

/* Each row as "line:name=speed ", or else the error's message. */
static char *read_all(const char *text)
{
    char *path = write_file(text);
    om_error error;
    GString *rows = g_string_new(NULL);
    om_table *table = om_table_open(om_file(path), (om_schema){COLUMNS, COLUMN_COUNT}, &error);
    while (om_table_next(table)) {
        const char *name = om_table_name(table, NAME);
        double speed = om_table_number(table, TOP_SPEED, (om_range){0, 1e9, -1});
        g_string_append_printf(rows, "%d:%s=%g ", om_table_at(table, -1).line, name, speed);
    }
    if (!om_table_close(table))
        g_string_assign(rows, error.message);
    remove_file(path);
    return g_string_free(rows, FALSE);
}

static void reads_tables_as_they_are_saved(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"name,top_speed\na,1.5\nb", "2:a=1.5 3:b=-1 "},
        {"\xef\xbb\xbfname,top_speed\r\na,1.5\r\n", "2:a=1.5 "},
        {"name,top_speed\ra,1.5\rb,2\r", "2:a=1.5 3:b=2 "},
        {"sep=;\nname;top_speed\na;1,500\n", "3:a=1.5 "},
        {"name;top_speed\na;1.500\nb;2.5\n", "2:a=1.5 3:b=2.5 "},
        {"name\ttop_speed\n\t\na b\t1,5\n", "3:a b=1.5 "},
        {"Cars, by \"speed\n\n Top Speed ,NAME,note,,\n2, a\xc2\xa0,x,,\n,,,\n", "4:a=2 "},
        {"name,note,top_speed\n\"a,\"\"b\"\"\",\"two\n\nlines\",\"1,5\"\nc,,2\n",
         "2:a,\"b\"=1.5 5:c=2 "},
        {"name,top_speed\na,1\nname,top_speed\nb,2\n", "2:a=1 4:b=2 "},
        {"name\n'=1+1\n'plain\n", "2:=1+1=-1 3:'plain=-1 "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rows = read_all(cases[i][0]);
        assert_string_equal(rows, cases[i][1]);
    }
}

static void locates_faults(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "line 1: the file is empty"},
        {"a,1\n", "line 1: found no header"},
        {"top_speed\n1\n", "line 1: there is no 'name' column"},
        {"name,top_sped\na,1\n",
         "line 1, column 2 (top_sped): unknown column; did you mean 'top_speed'"},
        {"name,top_speed (km/h)\na,1\n", "did you mean 'top_speed'"},
        {"name,Name\na,b\n", "line 1, column 2 (name): the same as column 1"},
        {"name,top_speed\n\n,1\n", "line 3, column 1 (name): the cell is empty"},
        {"name,top_speed\na,1,5\n", "line 2: the row has 3 cells"},
        {"name,top_speed\na,1\n\"b,2\nc,3\n", "line 3: a quote in cell 1"},
        {"name,top_speed\na,\"1,500\"\n", "line 2, column 2 (top_speed): '1,500' could be"},
        {"name;top_speed\na;1.500\nb;2,5\n", "line 2, column 2 (top_speed): '1.500' could be"},
        {"name,top_speed\ncaf\xe9,1\n", "line 2: this is not UTF-8"},
        {"name,top_speed\na\x1b[2J,1\n", "control character"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = read_all(cases[i][0]);
        assert_contains(message, cases[i][1]);
    }
}

/* Rows of an odd length put a CRLF across every kind of buffer boundary. */
static void counts_lines_across_buffers(void **state)
{
    (void)state;
    for (int padding = 0; padding < 5; padding++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_append_printf(text, "name%*s,top_speed\r\n", padding, "");
        for (int row = 0; row < 60000; row++)
            g_string_append(text, "a,1\r\n");
        g_string_append(text, "a,x\r\n");
        g_autofree char *message = read_all(text->str);
        assert_contains(message, "line 60002, column 2");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_tables_as_they_are_saved),
        cmocka_unit_test(locates_faults),
        cmocka_unit_test(counts_lines_across_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
