/* Merging classes that are only alike, where the LP would otherwise be too large. */
#include "place/merge.h"
#include "place/racks.h"

/* GLPK slows sharply with rows. */
enum {
    MOST_EXACT_ROWS = 700,
    RELAXED_ROWS = 300,
    MOST_LEVELS = 6,
    MOST_REQUIREMENTS = 4
};

/* In class evaluations for each round. */
static const double MOST_PRICING_WORK = 3e7;

static int count_task_rows(const om_problem *problem)
{
    int rows = problem->tasks.count;
    for (int c = 0; c < problem->tasks.count; c++)
        rows += problem->tasks.at[c].floor > 0 ? 2 : 0; /* dense, and slower than the others */
    return rows;
}

bool om_merge_is_small(const om_problem *problem)
{
    g_auto(om_rack_cells) racks;
    om_rack_cells_init(&racks, problem);
    double work = 0;
    for (int k = 0; k < problem->nodes.count; k++) {
        om_clocks clocks = om_problem_clocks(problem, k);
        double others = om_problem_machine(problem, k)->slots - 1;
        work += (clocks.end - clocks.top) * others * others * pow(problem->tasks.count, 2);
    }
    bool has_few_nodes =
        problem->nodes.count <= problem->terms.rates->input->cluster.machines.count;
    return count_task_rows(problem) + (has_few_nodes ? 0 : problem->nodes.count) +
                   racks.count / 4 <=
               MOST_EXACT_ROWS &&
           (has_few_nodes || work <= MOST_PRICING_WORK);
}

typedef struct {
    int fine;
    int family; /* those that are to merge, as far as is decided yet */
    double key;
} relative;

static int compare_relatives(const void *a, const void *b)
{
    const relative *x = a;
    const relative *y = b;
    if (x->family != y->family)
        return OM_COMPARE(x->family, y->family);
    return x->key != y->key ? OM_COMPARE(x->key, y->key) : OM_COMPARE(x->fine, y->fine);
}

/* Cuts each family into at most `parts` by key, with about as many distinct keys in each. Leaves
 * the relatives sorted by their new families, and returns how many those are. */
static int cut_families(relative *relatives, int count, int parts)
{
    qsort(relatives, count, sizeof *relatives, compare_relatives);
    int families = 0;
    for (int first = 0, end = 1; first < count; first = end++) {
        int keys = 1;
        for (; end < count && relatives[end].family == relatives[first].family; end++)
            keys += relatives[end].key != relatives[end - 1].key;
        int cuts = CLAMP(parts, 1, keys);
        for (int i = first, key = 0; i < end; i++) {
            key += i > first && relatives[i].key != relatives[i - 1].key;
            relatives[i].family = families + (int)((gint64)key * cuts / keys);
        }
        families += cuts;
    }
    return families;
}

/* Many partial levels would each need classes of their own, so they share one quota instead. */
static int *pool_levels(om_merge *merge)
{
    const om_problem *fine = merge->fine;
    int *levels = g_new(int, fine->levels.count);
    for (int l = 0; l < fine->levels.count; l++) {
        om_level level = fine->levels.at[l];
        levels[l] = l;
        if (l < MOST_LEVELS) {
            om_vector_push(merge->coarse.levels, level);
            continue;
        }
        for (om_level_role role = OM_CLOSED; l == MOST_LEVELS && role <= OM_SPARE; role++)
            om_vector_push(merge->coarse.levels, (om_level){.role = role});
        levels[l] = MOST_LEVELS + (int)level.role;
        merge->coarse.levels.at[levels[l]].tasks += level.tasks;
        merge->coarse.levels.at[levels[l]].quota += level.quota;
    }
    return levels;
}

static double worth_key(const om_problem *problem, int task_class)
{
    return problem->terms.goal == OM_GOAL_COUNT ? 0 : problem->tasks.at[task_class].worth;
}

static double requirement_key(const om_problem *problem, int task_class)
{
    return om_problem_rules(problem, task_class)->requirement;
}

static double demand_key(const om_problem *problem, int task_class)
{
    return om_task_class_demand(&problem->tasks.at[task_class]);
}

static double memory_key(const om_problem *problem, int task_class)
{
    return om_problem_rules(problem, task_class)->memory_gb;
}

/* Tasks of one app and size merge. As far as `class_count` allows, they are told apart by these
 * keys, in the order in which that tightens the bound. */
static void merge_like_tasks(om_merge *merge, int class_count)
{
    static double (*const keys[])(const om_problem *, int) = {worth_key, requirement_key,
                                                              demand_key, memory_key};
    const om_problem *fine = merge->fine;
    int count = fine->tasks.count;
    g_autofree int *levels = pool_levels(merge);
    g_auto(om_keys) kinds = {0};
    g_autofree relative *relatives = g_new0(relative, count + 1);
    for (int c = 0; c < count; c++) {
        const om_task_class *task = &fine->tasks.at[c];
        const om_rules *rules = om_problem_rules(fine, c);
        int key[] = {task->shape.app, levels[task->level], task->floor > 0, rules->slots,
                     rules->exclusive};
        relatives[c] = (relative){c, om_keys_add(&kinds, key, sizeof key), 0};
    }
    int families = om_keys_count(&kinds);
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        for (int i = 0; i < count; i++)
            relatives[i].key = keys[k](fine, relatives[i].fine);
        families = cut_families(relatives, count, class_count / MAX(families, 1));
    }
    for (int i = 0; i < count; i++)
        om_merge_join_tasks(merge, relatives[i].fine, relatives[i].family,
                            levels[fine->tasks.at[relatives[i].fine].level]);
}

/* Gives each coarse class the rules that all its tasks share. Lists the requirements that
 * remain. */
static void relax_rules(om_merge *merge, om_ints *requirements)
{
    om_problem *coarse = &merge->coarse;
    om_rules *relaxed = merge->relaxed_rules = g_new0(om_rules, coarse->tasks.count + 1);
    for (int c = 0; c < merge->fine->tasks.count; c++) {
        const om_rules *own = om_problem_rules(merge->fine, c);
        om_rules *rules = &relaxed[merge->task_class[c]];
        if (rules->slots == 0) {
            *rules = OM_PLAIN_RULES;
            rules->slots = own->slots;
            rules->exclusive = own->exclusive;
            rules->memory_gb = own->memory_gb;
            rules->requirement = own->requirement;
        }
        rules->memory_gb = MIN(rules->memory_gb, own->memory_gb);
        rules->requirement = rules->requirement == own->requirement ? own->requirement : -1;
    }
    coarse->terms.rules = relaxed;
    for (int c = 0; c < coarse->tasks.count; c++) {
        coarse->tasks.at[c].shape.rules = c;
        bool is_listed = relaxed[c].requirement < 0;
        for (int i = 0; i < requirements->count; i++)
            is_listed |= requirements->at[i] == relaxed[c].requirement;
        if (!is_listed && requirements->count == MOST_REQUIREMENTS)
            relaxed[c].requirement = -1;
        else if (!is_listed)
            om_vector_push(*requirements, relaxed[c].requirement);
    }
}

static void merge_like_nodes(om_merge *merge, const om_ints *requirements)
{
    const om_problem *fine = merge->fine;
    g_auto(om_keys) keys = {0};
    for (int k = 0; k < fine->nodes.count; k++) {
        const om_node_class *node = &fine->nodes.at[k];
        om_node_state state = node->resident_count > 0 ? OM_UP : node->state;
        int key[] = {node->machine, (int)state, 0};
        for (int i = 0; i < requirements->count; i++)
            key[2] |= om_problem_suits(fine, k, requirements->at[i]) << i;
        om_merge_join_nodes(
            merge, k, om_keys_add(&keys, key, sizeof key),
            (om_node_class){
                .machine = node->machine, .state = state, .site = node->site, .rack = -1});
    }
}

/* A coarse class has its tasks' mean worth. A fine layout gains on that where it gives the worthier
 * tasks the higher speeds, and at most by giving them the highest and the others the lowest. */
static double find_value_slack(const om_merge *merge)
{
    const om_problem *coarse = &merge->coarse;
    double slack = 0;
    for (int c = 0; c < merge->fine->tasks.count; c++) {
        const om_task_class *task = &merge->fine->tasks.at[c];
        const om_task_class *mean = &coarse->tasks.at[merge->task_class[c]];
        double lowest = mean->level == OM_CLOSED ? mean->shape.min_speed : 0;
        if (task->worth > mean->worth)
            slack += task->tasks * (task->worth - mean->worth) *
                     (om_problem_peak_speed(coarse, mean) - lowest);
    }
    return slack;
}

static bool has_lost_nothing(const om_merge *merge)
{
    const om_problem *fine = merge->fine;
    bool same = merge->coarse.tasks.count == fine->tasks.count &&
                fine->levels.count <= MOST_LEVELS && !fine->terms.is_replan;
    for (int c = 0; c < fine->tasks.count && same; c++) {
        const om_rules *own = om_problem_rules(fine, c);
        same = own->owner < 0 && own->prefers < 0 && !own->exclusive &&
               own->requirement == merge->relaxed_rules[merge->task_class[c]].requirement;
    }
    return same;
}

void om_merge_relaxed(om_merge *merge, const om_problem *fine)
{
    om_ints requirements = {0};
    om_merge_begin(merge, fine);
    om_terms_forget_current(&merge->coarse.terms);
    int rows = count_task_rows(fine);
    merge_like_tasks(merge, rows <= MOST_EXACT_ROWS / 2
                                ? G_MAXINT
                                : (int)((gint64)RELAXED_ROWS * fine->tasks.count / rows));
    relax_rules(merge, &requirements);
    merge_like_nodes(merge, &requirements);
    g_free(requirements.at);
    merge->exact = has_lost_nothing(merge);
    merge->value_slack = fine->terms.goal == OM_GOAL_COUNT ? 0 : find_value_slack(merge);
}
