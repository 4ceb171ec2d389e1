#include "support.h"

#include "base/hostlist.h"
#include "base/random.h"

static bool append_name(const char *name, void *text)
{
    g_string_append_printf(text, "%s ", name);
    return true;
}

static void assert_expands_to(const char *list, const char *names)
{
    double count = 0;
    g_autoptr(GString) text = g_string_new(NULL);
    assert_null(om_hostlist_count(list, &count));
    assert_true(om_hostlist_expand(list, append_name, text));
    assert_string_equal(text->str, names);
    for (const char *c = names; *c; c++)
        count -= *c == ' ';
    assert_near(count, 0, 0);
}

static void expands_ranges_with_their_own_padding(void **state)
{
    (void)state;
    assert_expands_to("login", "login ");
    assert_expands_to("r1-[09-10],n01,n3", "r1-09 r1-10 n01 n3 ");
    assert_expands_to("n[8-10,007]", "n8 n9 n10 n007 ");
    assert_expands_to("r[1-2]n[1-2]-ib", "r1n1-ib r1n2-ib r2n1-ib r2n2-ib ");
    assert_expands_to("a[1, 3 - 4] , b", "a1 a3 a4 b ");
}

static void counts_a_billion_names_without_listing_them(void **state)
{
    (void)state;
    double count = 0;
    assert_null(om_hostlist_count("r[1-1000]n[1-1000000]", &count));
    assert_near(count, 1e9, 0);
}

static void says_what_is_wrong(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"n[1-3", "bracket"}, {"n[a]", "bracket"},     {"n[]", "bracket"},
        {"n]", "no '['"},     {"n[3-1]", "backwards"}, {"a,,b", "empty"},
        {"a,", "empty"},      {"node 1", "space"},     {"n[1-99999999999999999999]", "bracket"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double count = 0;
        const char *fault = om_hostlist_count(cases[i][0], &count);
        assert_contains(fault ? fault : "", cases[i][1]);
    }
}

static void writes_short_lists(void **state)
{
    (void)state;
    static const char *const names[] = {"n08", "n09", "n10", "n12", "m9", "m10", "login", "x1"};
    om_hostlist_writer writer = om_hostlist_writer_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        om_hostlist_writer_add(&writer, names[i]);
    g_autofree char *list = om_hostlist_writer_finish(&writer);
    assert_string_equal(list, "n[08-10,12],m[9-10],login,x1");
}

static void expands_what_it_wrote_to_the_same_names(void **state)
{
    (void)state;
    static const char *const stems[] = {"n", "n", "n", "r1n", ""};
    om_random random = {7};
    for (int round = 0; round < 500; round++) {
        om_hostlist_writer writer = om_hostlist_writer_new();
        g_autoptr(GString) names = g_string_new(NULL);
        for (int number = 0; number < 120; number += 1 + om_random_below(&random, 2)) {
            const char *stem = stems[om_random_below(&random, G_N_ELEMENTS(stems))];
            g_autofree char *name =
                g_strdup_printf("%s%0*d", stem, 1 + om_random_below(&random, 3), number);
            om_hostlist_writer_add(&writer, name);
            append_name(name, names);
        }
        g_autofree char *list = om_hostlist_writer_finish(&writer);
        assert_expands_to(list, names->str);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expands_ranges_with_their_own_padding),
        cmocka_unit_test(counts_a_billion_names_without_listing_them),
        cmocka_unit_test(says_what_is_wrong),
        cmocka_unit_test(writes_short_lists),
        cmocka_unit_test(expands_what_it_wrote_to_the_same_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
