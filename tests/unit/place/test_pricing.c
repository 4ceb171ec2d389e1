/* The bound rests on pricing, so every shortcut in it is held against a plain listing of all
 * mixes. */
#include "support.h"

#include "base/random.h"
#include "place/pose.h"
#include "place/price/hunt.h"

enum {
    APPS = 5,
    SLOTS = 6
};

static om_input *random_input(om_random *random)
{
    g_autoptr(GString) profiles = g_string_new("app,machine,mhz,corunners,rate,watts\n");
    g_autoptr(GString) jobs = g_string_new("job,app,tasks,weight,min_speed,slots,memory_gb\n");
    bool has_sizes = om_random_below(random, 2);
    for (int a = 0; a < APPS; a++) {
        g_string_append_printf(
            jobs, "j%d,a%d,%d,%f,%f,%d,%d\n", a, a, 1 + om_random_below(random, 7),
            om_random_unit(random), om_random_below(random, 3) ? 0 : 0.5,
            1 + has_sizes * om_random_below(random, 3), has_sizes * om_random_below(random, 5));
        for (int mhz = 2000; mhz >= 1800; mhz -= 200) {
            double solo = mhz * (0.95 + 0.1 * om_random_unit(random));
            g_string_append_printf(profiles, "a%d,m,%d,,%f,%f\n", a, mhz, solo,
                                   100 + 40 * om_random_unit(random));
            for (int b = 0; b < APPS; b++)
                g_string_append_printf(
                    profiles, "a%d,m,%d,a%d,%f\n", a, mhz, b,
                    om_random_below(random, 25) ? solo * (0.7 + 0.35 * om_random_unit(random)) : 0);
        }
    }
    return read_tables("machine,slots,idle_watts,memory_gb\nm,6,100,10\n", profiles->str,
                       "node,machine\nn,m\n", jobs->str);
}

/* The best profit of any mix of `tasks` tasks, by counting in base SLOTS + 1. */
static double best_by_listing(const om_problem *problem, const om_prices *prices, int setting,
                              int tasks)
{
    double best = -INFINITY;
    for (int code = 0; code < (int)pow(SLOTS + 1, APPS); code++) {
        om_share shares[APPS];
        om_mix mix = {0, setting, 0, shares};
        bool fits = true;
        for (int c = 0, rest = code; c < APPS; c++, rest /= SLOTS + 1) {
            shares[mix.size] = (om_share){c, rest % (SLOTS + 1)};
            fits &= shares[mix.size].count <= problem->tasks.at[c].tasks;
            mix.size += shares[mix.size].count > 0;
        }
        om_score score;
        double speeds[APPS];
        if (fits && om_shares_total(shares, mix.size) == tasks &&
            !om_problem_score(problem, mix, &score, speeds))
            best = fmax(best, om_prices_profit(prices, mix, score, speeds));
    }
    return best;
}

static void check_bounds(om_pricer *pricer)
{
    double best = 0;
    for (int setting = 0; setting < 2; setting++) {
        for (int tasks = 1; tasks <= SLOTS; tasks++) {
            double listed = best_by_listing(pricer->problem, pricer->prices, setting, tasks);
            best = MAX(best, listed);
            for (int sample = 2; sample < tasks && !pricer->slowdowns[setting].useless; sample++) {
                om_hunt hunt = {.pricer = pricer, .threshold = -INFINITY, .work = INFINITY};
                assert_true(om_hunt_bound(&hunt, &pricer->markets.at[setting], tasks, sample) >=
                            listed - 1e-9);
            }
        }
    }
    double profit = 0;
    om_pricer_prove(pricer, 0, 2000, &profit);
    assert_true(profit >= best - 1e-9);
    assert_true(om_pricer_prove(pricer, 0, 1e12, &profit));
    assert_near(profit, MAX(best, pricer->prices->node[0]), 1e-9);
}

static void proofs_match_a_listing_and_relaxations_never_fall_below_it(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 150; seed++) {
        om_random random = {seed};
        g_autoptr(om_input) input = random_input(&random);
        g_autoptr(om_rates) rates = om_rates_new(input, NULL);
        om_plan_settings settings = om_plan_default_settings();
        g_auto(om_posed) posed;
        om_pose(&posed, rates, &settings, (om_pose_options){0});
        om_problem problem = posed.problem;
        problem.terms.goal = seed % 2 ? OM_GOAL_RATIO : OM_GOAL_VALUE;
        problem.terms.max_clock_loss = seed % 4 == 1 ? 0.1 : 1;

        g_auto(om_prices) prices;
        om_prices_init(&prices, &problem);
        prices.ratio = seed % 2 ? 0.03 * om_random_unit(&random) : 0;
        for (int c = 0; c < APPS; c++)
            prices.task[c] = 0.8 * om_random_unit(&random) - 0.5;

        prices.node[0] = om_random_unit(&random) * (double)(seed % 3 == 0);

        om_deadline deadline = {.at_seconds = INFINITY};
        g_autoptr(om_pricer) pricer = om_pricer_new(&problem, &deadline);
        om_pricer_set_prices(pricer, &prices);
        check_bounds(pricer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proofs_match_a_listing_and_relaxations_never_fall_below_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
