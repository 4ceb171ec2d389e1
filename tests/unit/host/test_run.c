#include "support.h"

#include <sys/socket.h>

#include "host/keeper.h"
#include "host/run.h"

static void count_faults(const void *script, int line)
{
    g_autoptr(GString) output = g_string_new(NULL);
    om_run_request request = {.arguments = (char **)(const char *[]){"sh", "-c", script, NULL},
                              .cpus = om_cpus_allowed(),
                              .timeout_seconds = 60,
                              .counted = OM_COUNT_PAGE_FAULTS};
    double count = om_run(&request, line, output).count;
    send(line, &count, sizeof count, 0);
}

static double faults_of(const char *script)
{
    om_error error;
    g_auto(om_keeper) keeper = {0};
    double count = NAN;
    assert_true(om_keeper_start(&keeper, count_faults, script, &error));
    assert_int_equal(recv(keeper.line, &count, sizeof count, 0), sizeof count);
    return count;
}

/* Page faults stand in for instructions, which need hardware. */
static void counts_a_command_and_its_children(void **state)
{
    (void)state;
    om_cpus cpus = om_cpus_allowed();
    if (!om_counter_works(OM_COUNT_PAGE_FAULTS, &cpus))
        skip();
    double alone = faults_of(":");
    assert_true(alone > 0);
    assert_true(faults_of("for i in $(seq 20); do sh -c :; done") > 10 * alone);
}

static void scales_a_count_that_shared_its_counter(void **state)
{
    (void)state;
    assert_near(om_counter_scale((om_counter_reading){300, 1000, 250}), 1200, 0);
    assert_true(isnan(om_counter_scale((om_counter_reading){0, 1000, 0})));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_a_command_and_its_children),
        cmocka_unit_test(scales_a_count_that_shared_its_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
