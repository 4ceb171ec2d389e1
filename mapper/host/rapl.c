#include "host/rapl.h"

#include "host/sysfs.h"

void om_rapl_clear(om_rapl *rapl)
{
    for (int i = 0; i < rapl->packages.count; i++)
        g_free(rapl->packages.at[i].folder);
    g_free(rapl->packages.at);
    *rapl = (om_rapl){0};
}

void om_rapl_open(om_rapl *rapl, const char *sysfs)
{
    g_autofree char *root = g_build_filename(sysfs, "class", "powercap", NULL);
    g_autoptr(GDir) zones = g_dir_open(root, 0, NULL);
    for (const char *entry; zones && (entry = g_dir_read_name(zones));) {
        g_autofree char *folder = g_build_filename(root, entry, NULL);
        g_autofree char *name = om_sysfs_text(folder, "name");
        /* AMD's zones have this name too. intel-rapl-mmio is another way to the same package. */
        if (g_str_has_prefix(entry, "intel-rapl:") && name && g_str_has_prefix(name, "package-"))
            om_vector_push(rapl->packages,
                           (om_rapl_zone){g_strdup(folder),
                                          om_sysfs_number(folder, "max_energy_range_uj"), 0});
    }
    if (rapl->packages.count > 0 && isnan(om_rapl_take_joules(rapl))) {
        om_rapl_clear(rapl);
        rapl->is_forbidden = true;
    }
}

double om_rapl_take_joules(om_rapl *rapl)
{
    double microjoules = rapl->packages.count > 0 ? 0 : NAN;
    for (int i = 0; i < rapl->packages.count; i++) {
        om_rapl_zone *zone = &rapl->packages.at[i];
        double now = om_sysfs_number(zone->folder, "energy_uj");
        microjoules += now - zone->last_microjoules;
        if (now < zone->last_microjoules)
            microjoules += zone->range_microjoules;
        zone->last_microjoules = now;
    }
    return microjoules / 1e6;
}
