#include "host/counter.h"

#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_on(om_counted event, int cpu)
{
    bool is_hardware = event == OM_COUNT_INSTRUCTIONS;
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = is_hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .config = is_hardware ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_SW_PAGE_FAULTS,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1};
    if (event == OM_COUNT_NOTHING)
        return -1;
    return (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool om_counter_works(om_counted event, const om_cpus *cpus)
{
    for (int cpu = om_cpus_next(cpus, 0); cpu >= 0; cpu = om_cpus_next(cpus, cpu + 1)) {
        int counter = open_on(event, cpu);
        if (counter < 0)
            return false;
        close(counter);
    }
    return true;
}

int om_counter_open(om_counted event)
{
    return open_on(event, -1);
}

double om_counter_scale(om_counter_reading reading)
{
    return reading.running_ns == 0
               ? NAN
               : (double)reading.count * ((double)reading.enabled_ns / (double)reading.running_ns);
}

double om_counter_finish(int counter)
{
    if (counter < 0)
        return NAN;
    om_counter_reading reading;
    bool is_read = read(counter, &reading, sizeof reading) == sizeof reading;
    close(counter);
    return is_read ? om_counter_scale(reading) : NAN;
}
