#include "support.h"

#include "profile/rates.h"

static const char MACHINES[] = "machine,slots,idle_watts,other_watts\nm,4,100,60\n";
static const char NODES[] = "node,machine\nn,m\n";
static const char JOBS[] = "job,app,tasks\nja,a,1\njb,b,1\njc,c,1\n";

typedef struct {
    bool can_run;
    double first_speed, watts;
    bool is_assumed;
} outcome;

/* `apps` is a text such as "aab". */
static outcome evaluate(const char *rows, const char *apps)
{
    g_autofree char *profiles = g_strconcat("app,machine,corunners,rate,watts,package_watts\n"
                                            "a,m,,10,130\nb,m,,20,,80\nc,m,,40\n",
                                            rows, NULL);
    g_autoptr(om_input) input = read_tables(MACHINES, profiles, NODES, JOBS);
    g_autoptr(om_rates) rates = om_rates_new(input, NULL);
    om_share shares[4];
    int count = 0;
    for (; apps[count]; count++)
        shares[count] = (om_share){apps[count] - 'a', 1};
    double speeds[4] = {0};
    outcome found = {0};
    found.can_run = om_rates_evaluate(rates, 0, shares, count, speeds, &found.watts);
    found.first_speed = speeds[0];
    found.is_assumed = om_rates_is_assumed(rates, 0, shares, count, 0);
    return found;
}

static void slowdowns_add_up(void **state)
{
    (void)state;
    const char *rows = "a,m,a,8\na,m,b,5\nb,m,a,16\n";
    outcome found = evaluate(rows, "aab");
    assert_near(found.first_speed, 1 / (1 + 0.25 + 1), 1e-12);
    assert_near(found.watts, 100 + 2 * 30 / 2.25 + 40 / 1.5, 1e-9);
    assert_false(found.is_assumed);
}

static void only_a_pair_keeps_a_rate_above_solo(void **state)
{
    (void)state;
    assert_near(evaluate("a,m,b,12\n", "ab").first_speed, 1.2, 1e-12);
    assert_near(evaluate("a,m,b,12\n", "abb").first_speed, 1, 1e-12);
}

static void a_measured_mix_overrides_the_formulas(void **state)
{
    (void)state;
    const char *rows = "a,m,b,9\na,m,c,9\na,m,c&b,3,200\nb,m,a&c,10,210\n";
    assert_near(evaluate(rows, "abc").first_speed, 0.3, 1e-12);
    assert_near(evaluate(rows, "cba").watts, 205, 1e-12);
    assert_false(evaluate("a,m,b,9\nb,m,a,9\nb,m,b,9\na,m,b&b,0\n", "abb").can_run);
}

static void an_unknown_pair_takes_the_worst_known_slowdown(void **state)
{
    (void)state;
    const char *rows = "a,m,a,8\na,m,b,9\nb,m,b,10\n";
    assert_near(evaluate(rows, "ac").first_speed, 0.8, 1e-12);
    assert_near(evaluate(rows, "ca").first_speed, 0.5, 1e-12);
    assert_true(evaluate(rows, "ac").is_assumed);
    assert_near(evaluate("", "abc").first_speed, 1, 1e-12);
}

static void an_unknown_pair_is_forbidden_beside_a_known_zero(void **state)
{
    (void)state;
    const char *rows = "a,m,a,0\na,m,b,9\nb,m,a,18\n";
    assert_false(evaluate(rows, "aa").can_run);
    assert_false(evaluate(rows, "ac").can_run);
    assert_true(evaluate(rows, "ab").can_run);
    assert_true(evaluate(rows, "bc").can_run);
}

static void missing_watts_stay_unknown(void **state)
{
    (void)state;
    assert_near(evaluate("", "b").watts, 140, 0);
    assert_true(isnan(evaluate("", "ac").watts));
}

static void repeats_are_averaged_as_rates_on_snapped_clocks(void **state)
{
    (void)state;
    g_autoptr(om_input) input = read_tables(
        MACHINES, "app,machine,mhz,seconds\na,m,2400,1\na,m,2394,0.5\na,m,2400,0.25\na,m,1800,2\n",
        NODES, "job,app,tasks\nj,a,1\n");
    const om_profile *profile = &input->profile;
    assert_int_equal(profile->settings.count, 2);
    assert_int_equal(profile->settings.at[0].mhz, 2400);
    const om_cell *cell = om_profile_cells(profile, 0, 0).first;
    assert_int_equal(cell->count, 3);
    assert_near(cell->rate, 7.0 / 3, 1e-12);
    assert_near(cell->spread, sqrt(7.0 / 3) / (7.0 / 3), 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slowdowns_add_up),
        cmocka_unit_test(only_a_pair_keeps_a_rate_above_solo),
        cmocka_unit_test(a_measured_mix_overrides_the_formulas),
        cmocka_unit_test(an_unknown_pair_takes_the_worst_known_slowdown),
        cmocka_unit_test(an_unknown_pair_is_forbidden_beside_a_known_zero),
        cmocka_unit_test(missing_watts_stay_unknown),
        cmocka_unit_test(repeats_are_averaged_as_rates_on_snapped_clocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
