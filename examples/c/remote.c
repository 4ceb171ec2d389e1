/* Asks a running `oppmap serve` which app is the most sensitive, and for a plan of the nodes and
 * jobs that it knows. */
#include <oppmap/client.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    om_error error;
    om_plan_settings settings = om_plan_default_settings();
    om_client *client = om_client_new(argc > 1 ? argv[1] : "127.0.0.1:7470", NULL, &error);
    om_rank *rank = client ? om_client_rank(client, &(om_client_rank_request){0}, &error) : NULL;
    om_plan *plan =
        rank ? om_client_plan(client, &(om_client_plan_request){0}, &settings, &error) : NULL;

    int status = plan ? 0 : 1;
    if (!plan)
        fprintf(stderr, "%s\n", error.message);
    if (plan && rank->app_count > 0)
        printf("%s is the most sensitive app\n", rank->apps[0].app);
    for (int j = 0; plan && j < om_plan_job_count(plan); j++) {
        om_plan_job job = om_plan_get_job(plan, j);
        printf("%s runs at a mean speed of %.3f\n", job.job, job.mean_speed);
    }

    om_plan_free(plan);
    om_rank_free(rank);
    om_client_free(client);
    return status;
}
