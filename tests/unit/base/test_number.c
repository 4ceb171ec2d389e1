#include "support.h"

#include "base/number.h"
#include "base/random.h"

static void reads_the_forms_that_people_write(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value;
        char decimal, doubt;
    } cases[] = {
        {"42", 42, 0, 0},
        {"1.5", 1.5, '.', 0},
        {"1,5", 1.5, ',', 0},
        {".5", 0.5, '.', 0},
        {"0,125", 0.125, ',', 0},
        {"1,234", 1.234, 0, ','},
        {"1.234", 1.234, 0, '.'},
        {"1234.567", 1234.567, '.', 0},
        {"1,234,567", 1234567, '.', 0},
        {"1.234,5", 1234.5, ',', 0},
        {"1 234", 1234, 0, 0},
        {"1\u202f234,5", 1234.5, ',', 0},
        {"1'234.5", 1234.5, '.', 0},
        {"1,234E+09", 1.234e9, ',', 0},
        {"-3", -3, 0, 0},
        {"80%", 0.8, 0, 0},
        {"1,234.567", 1234.567, '.', 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        om_number number;
        assert_true(om_number_parse(cases[i].text, &number));
        assert_near(number.value, cases[i].value, 0);
        assert_int_equal(number.decimal, cases[i].decimal);
        assert_int_equal(number.doubt, cases[i].doubt);
    }
}

static void refuses_what_is_not_one_number(void **state)
{
    (void)state;
    static const char *const texts[] = {"",   "nan", "inf", "0x10", "1.2.3",   "1,23,456",   "12 W",
                                        "1e", "-",   ".",   "1 2",  "1,234,5", "1.234.567.8"};
    om_number number;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(om_number_parse(texts[i], &number));
}

static void keeps_overflow_and_underflow_apart_from_real_values(void **state)
{
    (void)state;
    om_number number;
    assert_true(om_number_parse("1e999", &number) && isinf(number.value));
    assert_true(om_number_parse("1e-999", &number) && number.value > 0);
    assert_true(om_number_parse("0e5", &number) && number.value == 0);
}

static void rounds_as_strtod_does(void **state)
{
    (void)state;
    om_random random = {1};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double size = pow(10, om_random_below(&random, 12));
        g_snprintf(text, sizeof text, "%.*f", om_random_below(&random, 10),
                   size * om_random_unit(&random));
        om_number number;
        assert_true(om_number_parse(text, &number));
        assert_near(number.value, g_ascii_strtod(text, NULL), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_forms_that_people_write),
        cmocka_unit_test(refuses_what_is_not_one_number),
        cmocka_unit_test(keeps_overflow_and_underflow_apart_from_real_values),
        cmocka_unit_test(rounds_as_strtod_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
