#include "support.h"

#include "profile/model.h"
#include "profile/predict/queries.h"

enum {
    APPS = 6
};

static const char MACHINES[] = "machine,slots\nm0,1\nm1,1\nm2,1\n";

/* App a runs at (a + 1) x (m + 1) on type m, but for the last `missing` cells. */
static om_input *read_grid(int missing)
{
    g_autoptr(GString) rows = g_string_new("app,machine,rate\n");
    for (int cell = 0; cell < 3 * APPS - missing; cell++)
        g_string_append_printf(rows, "a%d,m%d,%d\n", cell % APPS, cell / APPS,
                               (cell % APPS + 1) * (cell / APPS + 1));
    om_sources sources = {.machines = {"machines", MACHINES, sizeof MACHINES - 1, NULL},
                          .profiles = {"profiles", rows->str, rows->len, NULL}};
    om_input *input = om_input_from(&sources, &(om_error){0});
    assert_non_null(input);
    return input;
}

static bool cancel_after(void *polls)
{
    return --*(int *)polls < 0;
}

static void a_caller_can_ask_without_a_table(void **state)
{
    (void)state;
    om_error error;
    g_autoptr(om_input) input = read_grid(1);
    const om_query queries[] = {{"a5", "m2", 0, NULL}, {"a5", "m1", 0, ""}, {NULL, "m1", 0, ""}};
    g_autoptr(om_prediction) prediction = om_predict(input, queries, 2, NULL, &error);
    assert_near(prediction->rows[0].rate.value, 18, 0.4);
    assert_int_equal(prediction->rows[0].rate.source, OM_PREDICTED);
    assert_near(prediction->rows[1].rate.high, 12, 0);
    assert_null(om_predict(input, queries, 3, NULL, &error));
    assert_contains(error.message, "queries[2]");
}

static void a_model_predicts_only_when_asked(void **state)
{
    (void)state;
    om_error error;
    g_autoptr(om_model) whole = om_model_new(read_grid(0), &error);
    g_autoptr(om_model) measured = om_model_new(read_grid(1), &error);
    assert_false(om_model_can_be_predicted(whole));
    assert_true(om_model_can_be_predicted(measured));
    assert_near(measured->rates->settings[2].apps[5].solo, 0, 0);

    om_plan_settings goal = om_plan_default_settings();
    om_deadline never = om_predict_deadline(NULL);
    g_autoptr(om_model) model = om_model_predict(read_grid(1), &goal, &never, &error);
    double speed = model->rates->settings[2].apps[5].solo;
    assert_near(speed, 1.5, 0.04); /* of the best rate that was measured */
    assert_true(model->rates->slow->settings[2].apps[5].solo < speed);
}

static void complete_profiles_start_no_fit(void **state)
{
    (void)state;
    int polls = 0;
    om_plan_settings goal = om_plan_default_settings();
    om_deadline deadline = {INFINITY, cancel_after, &polls, false, false};
    g_autoptr(om_model) model = om_model_predict(read_grid(0), &goal, &deadline, &(om_error){0});
    assert_non_null(model);
    assert_null(model->rates->slow);
    assert_int_equal(polls, 0);
}

static void a_fit_can_be_cancelled_part_way(void **state)
{
    (void)state;
    om_error error;
    int polls = 50;
    om_plan_settings goal = om_plan_default_settings();
    om_deadline deadline = {INFINITY, cancel_after, &polls, false, false};
    assert_null(om_model_predict(read_grid(1), &goal, &deadline, &error));
    assert_contains(error.message, "cancelled");
    assert_int_equal(polls, -1);
}

static void a_cancelled_plan_falls_back_on_measurements(void **state)
{
    (void)state;
    g_autoptr(om_input) input = read_tables(
        MACHINES,
        "app,machine,rate\na,m0,1\na,m1,2\nb,m0,1\nb,m1,2\nb,m2,3\nc,m0,1\nc,m1,2\nc,m2,3\n"
        "d,m0,1\nd,m1,2\nd,m2,3\n",
        "node,machine\nslow,m0\nfast,m2\n", "job,app,tasks\nj,a,1\n");
    int polls = 5;
    om_plan_settings settings = om_plan_default_settings();
    settings.cancelled = cancel_after;
    settings.context = &polls;
    om_plan *plan = om_plan_solve(input, &settings, &(om_error){0});
    assert_string_equal(om_plan_get_task(plan, 0).node, "slow");
    assert_contains(om_plan_notes(plan)[0], "the fit was interrupted");
    om_plan_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caller_can_ask_without_a_table),
        cmocka_unit_test(a_model_predicts_only_when_asked),
        cmocka_unit_test(complete_profiles_start_no_fit),
        cmocka_unit_test(a_fit_can_be_cancelled_part_way),
        cmocka_unit_test(a_cancelled_plan_falls_back_on_measurements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
