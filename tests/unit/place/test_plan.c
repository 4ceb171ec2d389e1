/* The public API, and what happens when a solve is cut short. */
#include "support.h"

#include <glpk.h>

#include "place/lp/lp.h"
#include "place/plan.h"

static int read_example(void **state)
{
    om_error error;
    *state = om_input_read(&(om_files){.folder = EXAMPLE_FOLDER}, &error);
    return !*state;
}

static int free_example(void **state)
{
    om_input_free(*state);
    return 0;
}

static om_plan_summary solve(const om_input *input, const om_plan_settings *settings, char **note)
{
    om_error error;
    g_autoptr(om_plan) plan = om_plan_solve(input, settings, &error);
    if (!plan)
        fail_msg("%s", error.message);
    if (note)
        *note = g_strjoinv("\n", (char **)om_plan_notes(plan));
    return *om_plan_get_summary(plan);
}

static bool after_some_polls(void *polls_left)
{
    return --*(int *)polls_left < 0;
}

static void stopping_at_any_point_gives_a_valid_plan_and_a_true_bound(void **state)
{
    for (om_objective objective = OM_OBJECTIVE_SPEED; objective <= OM_OBJECTIVE_FAIR; objective++) {
        om_plan_settings settings = om_plan_default_settings();
        settings.objective = objective;
        om_plan_summary whole = solve(*state, &settings, NULL);
        om_plan_summary cut = {.status = OM_STATUS_INTERRUPTED};
        int polls = 0;
        for (; cut.status == OM_STATUS_INTERRUPTED; polls += 1 + polls / 8) {
            settings.cancelled = after_some_polls;
            settings.context = &(int){polls};
            cut = solve(*state, &settings, NULL);
            assert_true(cut.gap >= 0);
            assert_true(objective == OM_OBJECTIVE_ENERGY || cut.unplaced > 0 ||
                        cut.bound >= whole.value);
        }
        assert_true(polls > 1);
    }
}

/* GLPK's memory limit is at least 1 MiB, so most of that is taken first. */
static void running_out_of_memory_in_glpk_still_gives_a_plan(void **state)
{
    om_plan_settings settings = om_plan_default_settings();
    double best = solve(*state, &settings, NULL).value;
    int failures = 0;
    for (int spare_bytes = 256; spare_bytes < 200000; spare_bytes *= 2) {
        glp_free_env();
        glp_mem_limit(1);
        glp_alloc(1, 1024 * 1024 - spare_bytes);
        g_autofree char *note = NULL;
        om_plan_summary summary = solve(*state, &settings, &note);
        failures += strstr(note, "GLPK failed") != NULL;
        assert_int_equal(summary.unplaced, 0);
        assert_true(summary.value >= 0.99 * best && summary.bound >= best);
    }
    glp_free_env();
    assert_true(failures >= 5);
}

static void a_nan_fails_the_lp_and_not_the_process(void **state)
{
    (void)state;
    bool failed = false;
    om_lp *lp = om_lp_new(&(om_deadline){.at_seconds = INFINITY}, &failed);
    om_lp_add_entry(lp, om_lp_add_row(lp, 0, 1), 1);
    om_lp_add_column(lp, NAN);
    assert_true(failed);
    assert_int_equal(om_lp_solve(lp), OM_LP_STOPPED);
    om_lp_free(lp);
}

static void tasks_can_be_read_in_any_order(void **state)
{
    om_error error;
    om_plan_settings settings = om_plan_default_settings();
    g_autoptr(om_plan) plan = om_plan_solve(*state, &settings, &error);
    int count = om_plan_get_summary(plan)->tasks;
    g_autofree om_plan_task *tasks = g_new0(om_plan_task, count);
    for (int i = 0; i < count; i++)
        tasks[i] = om_plan_get_task(plan, i);
    for (int step = 0; step < 3 * count; step++) {
        int i = step * step % count;
        om_plan_task task = om_plan_get_task(plan, i);
        assert_string_equal(task.job, tasks[i].job);
        assert_string_equal(task.node, tasks[i].node);
        assert_int_equal(task.task, tasks[i].task);
    }
}

static void bad_settings_are_refused(void **state)
{
    om_error error;
    om_plan_settings settings = om_plan_default_settings();
    settings.gap = NAN;
    assert_null(om_plan_solve(*state, &settings, &error));
    assert_int_equal(error.code, OM_ERROR_SETTINGS);

    settings = om_plan_default_settings();
    g_autoptr(om_input) profiles =
        om_input_read_profiles(&(om_files){.folder = EXAMPLE_FOLDER}, &error);
    assert_null(om_plan_solve(profiles, &settings, &error));
    assert_contains(error.message, "needs nodes and jobs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stopping_at_any_point_gives_a_valid_plan_and_a_true_bound),
        cmocka_unit_test(running_out_of_memory_in_glpk_still_gives_a_plan),
        cmocka_unit_test(a_nan_fails_the_lp_and_not_the_process),
        cmocka_unit_test(tasks_can_be_read_in_any_order),
        cmocka_unit_test(bad_settings_are_refused),
    };
    return cmocka_run_group_tests(tests, read_example, free_example);
}
