#include "place/online/clocking.h"

#include <oppmap/limits.h>

om_rule om_clocking_choose(const om_problem *problem, om_mix mix, om_clock_aim aim,
                           om_clocking *best)
{
    bool is_frugal = aim.is_final && problem->terms.goal == OM_GOAL_RATIO;
    om_clocks clocks = om_problem_clocks(problem, mix.node_class);
    om_rule nearest = OM_RULE_CANNOT_RUN;
    double best_merit = -INFINITY;
    best->setting = -1;
    for (mix.setting = clocks.top; mix.setting < clocks.end; mix.setting++) {
        om_score score;
        double speeds[OM_MAX_SLOTS];
        om_rule rule = om_problem_score(problem, mix, &score, speeds);
        if (rule && rule < OM_RULE_CANNOT_RUN)
            return rule; /* no clock changes what fits */
        if (!rule && isfinite(problem->terms.power_cap) && !(score.watts <= aim.most_watts))
            rule = OM_RULE_POWER_CAP;
        nearest = MAX(nearest, rule);
        if (rule)
            continue;

        double profit = score.value - (aim.watt_price > 0 ? aim.watt_price * score.watts : 0);
        double merit =
            !is_frugal ? profit
                       : score.value /
                             (score.watts + om_problem_node_empty_watts(problem, mix.node_class));
        /* Unknown watts compare as false, which keeps the higher clock. */
        if (best->setting < 0 || merit > best_merit) {
            best_merit = merit;
            *best = (om_clocking){mix.setting, score.watts, profit};
        }
        if (!aim.is_final && aim.watt_price == 0)
            break;
    }
    return best->setting < 0 ? nearest : OM_RULE_NONE;
}
