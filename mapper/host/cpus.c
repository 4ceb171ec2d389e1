#include "host/cpus.h"

#include <sched.h>

#include "base/hostlist.h"
#include "host/sysfs.h"

enum {
    WORD_BITS = 8 * sizeof(unsigned long)
};

static bool has(const om_cpus *cpus, int cpu)
{
    return cpus->words[cpu / WORD_BITS] >> (cpu % WORD_BITS) & 1;
}

void om_cpus_add(om_cpus *cpus, int cpu)
{
    cpus->words[cpu / WORD_BITS] |= 1UL << (cpu % WORD_BITS);
}

om_cpus om_cpus_allowed(void)
{
    om_cpus cpus = {0};
    sched_getaffinity(0, sizeof cpus, (void *)&cpus);
    return cpus;
}

bool om_cpus_pin(const om_cpus *cpus)
{
    return sched_setaffinity(0, sizeof *cpus, (const void *)cpus) == 0;
}

int om_cpus_next(const om_cpus *cpus, int cpu)
{
    while (cpu < OM_MAX_CPUS && !has(cpus, cpu))
        cpu++;
    return cpu < OM_MAX_CPUS ? cpu : -1;
}

static bool add_allowed(const char *digits, void *cpus)
{
    om_cpus allowed = om_cpus_allowed();
    guint64 cpu = g_ascii_strtoull(digits, NULL, 10);
    if (cpu >= OM_MAX_CPUS || !has(&allowed, (int)cpu))
        return false;
    om_cpus_add(cpus, (int)cpu);
    return true;
}

bool om_cpus_parse(om_cpus *cpus, const char *option, const char *list, om_error *error)
{
    g_autofree char *pattern = g_strdup_printf("[%s]", list);
    double count = 0;
    if (strpbrk(list, "[]") || om_hostlist_count(pattern, &count))
        return om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' is not a list such as 0,2-3", option,
                       list);
    return om_hostlist_expand(pattern, add_allowed, cpus) ||
           om_fail(error, OM_ERROR_SETTINGS, "--%s: '%s' has a CPU that this process may not use",
                   option, list);
}

typedef struct {
    double package, core;
} place;

static place locate(const char *sysfs, int cpu)
{
    g_autofree char *folder = g_strdup_printf("%s/devices/system/cpu/cpu%d/topology", sysfs, cpu);
    return (place){om_sysfs_number(folder, "physical_package_id"),
                   om_sysfs_number(folder, "core_id")};
}

int om_cpus_find_neighbour(const om_cpus *taken, const char *sysfs)
{
    om_cpus allowed = om_cpus_allowed();
    place homes[OM_MAX_CPUS];
    int count = 0;
    for (int cpu = om_cpus_next(taken, 0); cpu >= 0; cpu = om_cpus_next(taken, cpu + 1))
        homes[count++] = locate(sysfs, cpu);
    int best = -1;
    int best_merit = -1;
    for (int cpu = om_cpus_next(&allowed, 0); cpu >= 0; cpu = om_cpus_next(&allowed, cpu + 1)) {
        place here = locate(sysfs, cpu);
        bool shares_package = false;
        bool shares_core = false;
        for (int i = 0; i < count; i++) {
            shares_package |= here.package == homes[i].package;
            shares_core |= here.package == homes[i].package && here.core == homes[i].core;
        }
        int merit = shares_core ? 0 : 1 + shares_package;
        if (!has(taken, cpu) && merit > best_merit) {
            best = cpu;
            best_merit = merit;
        }
    }
    return best;
}
