/* The solver never hands the checker a bad plan, so here it gets some. */
#include "support.h"

#include "place/check.h"

enum {
    A,
    B,
    TOP = 0,
    LOW = 1
};

typedef struct {
    om_group group;
    om_share shares[2];
    double power_cap, floor;
    const char *violation;
} bad_plan;

static const bad_plan CASES[] = {
    {{0, TOP, 0, 1, 1, 0}, {{A, 2}}, INFINITY, 0, NULL},
    {{0, TOP, 0, 1, 1, 0}, {{A, 3}}, INFINITY, 0, "3 slots of 2"},
    {{0, TOP, 0, 2, 1, 0}, {{A, 1}, {B, 1}}, INFINITY, 0, "no profile lets"},
    {{0, TOP, 0, 1, 1, 0}, {{B, 2}}, INFINITY, 0, "below its min_speed"},
    {{0, TOP, 0, 1, 2, 0}, {{A, 2}}, INFINITY, 0, "more tasks placed"},
    {{0, TOP, 0, 1, 2, 1}, {{A, 1}}, INFINITY, 0, "taken twice"},
    {{0, TOP, 0, 1, 1, 0}, {{A, 1}}, 229, 0, "above the cap"},
    {{0, TOP, 0, 1, 1, 0}, {{A, 1}}, INFINITY, 1.5, "slowed by more"},
    {{0, LOW, 0, 1, 1, 0}, {{A, 1}}, INFINITY, 0, "lowered clock"},
};

static void finds_each_broken_rule(void **state)
{
    (void)state;
    g_autoptr(om_input) input = read_tables(
        "machine,slots,idle_watts\nm,2,100\n",
        "app,machine,mhz,corunners,rate,watts\na,m,2000,,10,130\na,m,2000,a,9\na,m,2000,b,0\n"
        "b,m,2000,,10,130\nb,m,2000,b,5\na,m,1000,,5,110\n",
        "node,machine\nn[1-2],m\n", "job,app,tasks,min_speed\nja,a,3\njb,b,2,0.9\n");
    g_autoptr(om_rates) rates = om_rates_new(input, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        bad_plan plan = CASES[i];
        om_layout placement = {{&plan.group, 1, 1}, {plan.shares, plan.group.size, 2}};
        om_plan_settings settings = om_plan_default_settings();
        settings.power_cap_watts = plan.power_cap;
        g_auto(om_audit) audit;
        om_check(&audit, rates, &settings, &placement, (double[]){plan.floor, 0});
        assert_int_equal(audit.violations.count, plan.violation != NULL);
        if (plan.violation)
            assert_contains(audit.violations.at[0].text, plan.violation);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_each_broken_rule)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
