/* Which members of each struct travel in its message. */
#include <oppmap/changes.h>
#include <oppmap/rank.h>

#include "place/online/placer.h"
#include "service/fields.h"

#define M(member)                                                                                  \
    {                                                                                              \
#member, offsetof(STRUCT, member), NULL                                                    \
    }
#define LAYOUT(message, ...)                                                                       \
    {                                                                                              \
        &oppmap__v1__##message##__descriptor, sizeof(STRUCT), (const om_member[])                  \
        {                                                                                          \
            __VA_ARGS__,                                                                           \
            {                                                                                      \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

#define STRUCT om_plan_settings
const om_layout_of om_layout_of_settings =
    LAYOUT(plan_settings, M(objective), M(policy), M(solver), M(power_cap_watts), M(power_down),
           M(max_slowdown), M(time_limit_seconds), M(gap), M(seed), M(max_moves), M(min_gain),
           M(measured_only), M(compare_with_random));
#undef STRUCT

#define STRUCT om_plan_summary
const om_layout_of om_layout_of_summary = LAYOUT(
    plan_summary, M(status), M(objective), M(policy), M(value), M(bound), M(gap), M(speed), M(ips),
    M(watts), M(slowest), M(gain_over_random), M(tasks), M(unplaced), M(assumed_tasks), M(nodes),
    M(nodes_used), M(solve_seconds), M(predicted_tasks), M(predicted_watts_nodes));
#undef STRUCT

#define STRUCT om_change_summary
const om_layout_of om_layout_of_changes =
    LAYOUT(changes, M(moves), M(starts), M(stops), M(clock_changes), M(slower_tasks),
           M(value_before), M(gain));
#undef STRUCT

#define STRUCT om_plan_job
const om_layout_of om_layout_of_job = LAYOUT(job_result, M(job), M(app), M(tasks), M(unplaced),
                                             M(mean_speed), M(slowest), M(reason), M(rule));
#undef STRUCT

#define STRUCT om_plan_app
const om_layout_of om_layout_of_app =
    LAYOUT(app_result, M(app), M(tasks), M(mean_speed), M(random_speed), M(gain));
#undef STRUCT

#define STRUCT om_plan_group
const om_layout_of om_layout_of_group =
    LAYOUT(group, M(nodes), M(node_count), M(machine), M(mhz), M(watts), M(is_down));
#undef STRUCT

#define STRUCT om_plan_member
const om_layout_of om_layout_of_member = LAYOUT(member, M(job), M(tasks), M(speed));
#undef STRUCT

#define STRUCT om_step
const om_layout_of om_layout_of_step =
    LAYOUT(step, M(action), M(job), M(task), M(from), M(to), M(mhz));
#undef STRUCT

#define STRUCT om_slower_job
const om_layout_of om_layout_of_slower_job =
    LAYOUT(slower_job, M(job), M(tasks), M(speed_before), M(speed_after));
#undef STRUCT

#define STRUCT om_plan_task
const om_layout_of om_layout_of_task =
    LAYOUT(placement, M(job), M(task), M(node), M(mhz), M(speed), M(pinned));
#undef STRUCT

#define STRUCT om_rank_setting
static const om_layout_of SETTING =
    LAYOUT(rank_setting, M(machine), M(corunners), M(rate), M(is_predicted));
#undef STRUCT

#define STRUCT om_rank_app
const om_layout_of om_layout_of_ranked_app = LAYOUT(
    ranked_app, M(app), M(speedup_factor), M(opportunity_factor), M(machine_share),
    M(corunner_share), {"best", offsetof(STRUCT, best), &SETTING},
    {"worst", offsetof(STRUCT, worst), &SETTING}, M(cells), M(cannot_run), M(predicted_cells));
#undef STRUCT

#define STRUCT om_start
const om_layout_of om_layout_of_start = LAYOUT(member, M(job), M(tasks), M(speed), M(is_predicted));
#undef STRUCT

#define STRUCT om_seat
const om_layout_of om_layout_of_seat =
    LAYOUT(seat, M(node), M(mhz), M(speed), M(score), M(is_predicted));
