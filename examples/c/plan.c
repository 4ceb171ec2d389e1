/* Plans a cluster folder through the C API, and prints where each group of nodes stands. */
#include <oppmap/plan.h>
#include <stdio.h>

static void print_plan(om_plan *plan)
{
    const om_plan_summary *summary = om_plan_get_summary(plan);
    printf("%s: total speed %.2f, and no plan exceeds %.2f\n", om_status_names[summary->status],
           summary->speed, summary->bound);
    for (int g = 0; g < om_plan_group_count(plan); g++) {
        om_plan_group group = om_plan_get_group(plan, g);
        for (int m = 0; m < group.member_count; m++)
            printf("%s: %d of %s\n", group.nodes, group.members[m].tasks, group.members[m].job);
    }
}

int main(int argc, char **argv)
{
    om_error error;
    om_plan_settings settings = om_plan_default_settings();
    settings.time_limit_seconds = 1;

    om_input *input = om_input_read(&(om_files){.folder = argc > 1 ? argv[1] : "."}, &error);
    om_plan *plan = input ? om_plan_solve(input, &settings, &error) : NULL;
    int status = plan ? 0 : 1;
    if (plan)
        print_plan(plan);
    else
        fprintf(stderr, "%s\n", error.message);

    om_plan_free(plan);
    om_input_free(input);
    return status;
}
